// A candidate is a parameter inferred as a list of numbers, or a variable that is bound once to a new list of
// exact floats or of 64-bit ints. Passing one for another links them. A group is promoted whole, if nothing
// else feeds it and its members are only measured, indexed and iterated over.
#include "rewrite/buffers.h"

#include "rewrite/imports.h"
#include "rewrite/rebinding.h"

namespace hasten::rewrite {
namespace {

class BufferPlanner {
public:
  BufferPlanner(const Program& program, const Inference& inference, const AnnotationReaders& readers)
      : program_(program), inference_(inference), readers_(readers), rebindings_(program.modules) {}

  BufferPlan run() {
    for (const Slot& slot : inference_.slots) addParameter(slot);
    for (const auto& module : program_.modules)
      for (Node node : module->nodes()) {
        if (node.is(Kind::ExceptHandler) && seesIndexErrors(*module, node)) return {};
        if (node.is(Kind::Assign)) addVariable(*module, node);
      }
    for (const auto& module : program_.modules)
      for (Node node : module->nodes())
        if (node.is(Kind::Call)) linkArguments(*module, node);
    for (Candidate& candidate : candidates_)
      candidate.isRefused |= !std::ranges::all_of(candidate.uses, [&](Node use) {
        return use == candidate.target || passed_.contains(use) || isRead(*candidate.place.module, use);
      });
    for (bool hasChanged = true; std::exchange(hasChanged, false);)
      for (const auto& [from, to] : links_)
        if (from->isRefused != to->isRefused) hasChanged = from->isRefused = to->isRefused = true;

    BufferPlan plan;
    for (const Candidate& candidate : candidates_)
      if (!candidate.isRefused && candidate.isLinked)
        (candidate.isParameter ? plan.parameters : plan.values).push_back(candidate.place);
    return plan;
  }

private:
  struct Candidate {
    BufferPlan::Place place;
    Node target;
    Nodes uses;
    bool isParameter = false, isRefused = false, isLinked = false;
  };

  /// The message of an IndexError names the container's type.
  static bool seesIndexErrors(const Module& module, Node handler) {
    if (handler.name("name").empty()) return false;
    return std::ranges::any_of(nodesUnder(handler["type"]), [&](Node node) {
      return isOneOf(module.meaningOf(node), {"builtins.IndexError", "builtins.LookupError",
                                              "builtins.Exception", "builtins.BaseException"});
    });
  }

  Candidate& add(const BufferPlan::Place& place, Node target, const Scope& scope, const std::string& name) {
    const Module& module = *place.module;
    Candidate& candidate = candidates_.emplace_back(Candidate{place, target, module.usesOf(scope, name)});
    candidate.isRefused =
        scope.bindingsOf(name) != 1 || (!scope.parent && rebindings_.isNamedElsewhere(module, name));
    for (const char* reader : {"locals", "vars", "globals", "eval", "exec"})
      candidate.isRefused |= module.identifiers.contains(reader);
    byNode_[target] = &candidate;
    for (Node use : candidate.uses) byNode_[use] = &candidate;
    return candidate;
  }

  bool canImport(const Module& module, const Scope& scope, const std::string& name) const {
    return module.isRewritten && !findModule(program_.modules, name) && canAddImports(module) &&
           (isFreeName(program_.modules, module, name, name) || module.meaningOf(scope, name) == name);
  }

  void addParameter(const Slot& slot) {
    if (slot.role != Slot::Role::Parameter || !slot.function || !slot.type->isOf("builtins.list")) return;
    const TypeRef item = slot.type->arguments[0];
    const Module& module = *slot.module;
    const Node function = slot.function->node;
    if (!item->isOf("builtins.float") && !item->isOf("builtins.int")) return;
    // Every call of it must be in sight.
    if (slot.function->owner || readers_.isValue(slot.function->name) ||
        !function.list("decorator_list").empty() || slot.node == function["args"]["vararg"] ||
        slot.node == function["args"]["kwarg"] || !canImport(module, module.scopeOf(function), "hasten"))
      return;
    add({&module, slot.node, item->isOf("builtins.float")}, slot.node, module.scopes().openedBy(function),
        slot.node.name("arg"))
        .isParameter = true;
  }

  void addVariable(const Module& module, Node statement) {
    const Node target = statement.list("targets")[0], value = statement["value"];
    const Scope& scope = module.scopeOf(statement);
    if (statement.list("targets").size() != 1 || !target.is(Kind::Name) || scope.kind == Scope::Kind::Class ||
        &module.homeOf(scope, target.name("id")) != &scope)
      return;
    const Node display = value.is(Kind::BinOp) && value["op"].is(Kind::Mult) && isInt(module, value["right"])
                             ? value["left"]
                             : value;
    const Nodes items = display.is(Kind::List)       ? display.list("elts")
                        : display.is(Kind::ListComp) ? Nodes{display["elt"]}
                                                     : Nodes();
    if (items.empty() || !canImport(module, scope, "array")) return;
    const bool holdsFloats =
        std::ranges::all_of(items, [&](Node item) { return isExactFloat(module, item); });
    if (holdsFloats || std::ranges::all_of(items, [&](Node item) { return isSmallInt(module, item); }))
      add({&module, value, holdsFloats}, target, scope, target.name("id"));
  }

  bool isInt(const Module& module, Node node) const {
    return inference_.lattice.general(program_.typeOf(module, node))->isOf("builtins.int");
  }
  bool isNumber(const Module& module, Node node) const {
    return isInt(module, node) ||
           inference_.lattice.general(program_.typeOf(module, node))->isOf("builtins.float");
  }

  /// The type `float` is not enough, since it admits an int, which an array would convert.
  bool isExactFloat(const Module& module, Node node) const {
    if (node.is(Kind::Constant)) return PyFloat_CheckExact(node.value("value").get());
    if (node.is(Kind::UnaryOp))
      return node["op"].is(Kind::USub, Kind::UAdd) && isExactFloat(module, node["operand"]);
    if (node.is(Kind::IfExp))
      return isExactFloat(module, node["body"]) && isExactFloat(module, node["orelse"]);
    if (node.is(Kind::Call))
      return isOneOf(
          rebindings_.sureMeaningOf(module, node["func"]),
          {"builtins.float", "math.sqrt", "math.sin", "math.cos", "math.exp", "math.log", "random.random"});
    if (!node.is(Kind::BinOp) || !isNumber(module, node["left"]) || !isNumber(module, node["right"]))
      return false;
    return node["op"].is(Kind::Div) ||
           (node["op"].is(Kind::Add, Kind::Sub, Kind::Mult, Kind::Mod) &&
            (isExactFloat(module, node["left"]) || isExactFloat(module, node["right"])));
  }

  bool isSmallInt(const Module& module, Node node) const {
    if (node.is(Kind::Constant)) {
      int overflow = 0;
      const syntax::Object value = node.value("value");
      return PyLong_CheckExact(value.get()) && PyLong_AsLongLongAndOverflow(value.get(), &overflow) >= 0;
    }
    if (node.is(Kind::UnaryOp))
      return node["op"].is(Kind::USub) && node["operand"].is(Kind::Constant) &&
             isSmallInt(module, node["operand"]);
    return node.is(Kind::BinOp) && node["op"].is(Kind::Mod, Kind::BitAnd) && isInt(module, node["left"]) &&
           node["right"].is(Kind::Constant) && isSmallInt(module, node["right"]);
  }

  void linkArguments(const Module& module, Node call) {
    const auto& callees = program_.calleesOf(module, call);
    for (const check::Callee& callee : callees) {
      if (!callee.function || !program_.sourceOf(*callee.function->scope->module)) continue;
      for (Node parameter : syntax::parametersOf(callee.function->node)) {
        if (!byNode_.contains(parameter)) continue;
        Candidate* to = byNode_.at(parameter);
        const auto binding = std::ranges::find(callee.bindings, parameter,
                                               [](const auto& each) { return each.parameter.node; });
        const bool isPlain = binding != callee.bindings.end() && !binding->isUnpacked && callees.size() == 1;
        Candidate* from =
            isPlain && byNode_.contains(binding->argument) ? byNode_.at(binding->argument) : nullptr;
        if (!from || from->place.holdsFloats != to->place.holdsFloats) {
          to->isRefused = true;
          continue;
        }
        links_.emplace_back(from, to);
        passed_.insert(binding->argument);
        from->isLinked = to->isLinked = true;
      }
    }
  }

  /// `in`, `==` and `index` are left out: they find a NaN by identity, which an array does not keep.
  bool isRead(const Module& module, Node use) const {
    const Node parent = module.parentOf(use);
    if (parent.is(Kind::Subscript))
      return parent["value"] == use && parent["ctx"].is(Kind::Load) && isInt(module, parent["slice"]);
    if (parent.is(Kind::Call))
      return parent["func"] != use &&
             (isOneOf(rebindings_.sureMeaningOf(module, parent["func"]), {"builtins.zip"}) ||
              (parent.list("args").size() == 1 &&
               isOneOf(rebindings_.sureMeaningOf(module, parent["func"]),
                       {"builtins.len", "builtins.sum", "builtins.min", "builtins.max", "builtins.enumerate",
                        "builtins.sorted"})));
    if (parent.is(Kind::UnaryOp)) return parent["op"].is(Kind::Not);
    for (const char* field : {"iter", "test"})
      if (PyObject_HasAttrString(parent.object().get(), field) && parent[field] == use) return true;
    return false;
  }

  const Program& program_;
  const Inference& inference_;
  const AnnotationReaders& readers_;
  const Rebindings rebindings_;
  std::deque<Candidate> candidates_;
  std::map<Node, Candidate*> byNode_;
  std::vector<std::pair<Candidate*, Candidate*>> links_;
  std::set<Node> passed_;
};

} // namespace

BufferPlan planBuffers(const Program& program, const Inference& inference, const AnnotationReaders& readers) {
  return BufferPlanner(program, inference, readers).run();
}

} // namespace hasten::rewrite
