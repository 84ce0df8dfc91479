#include "lower/regions.h"

#include "lower/region_numbers.h"
#include "lower/region_trees.h"

#include <algorithm>
#include <charconv>

namespace hasten::lower {

using syntax::Kind;
using syntax::Node;
using syntax::Nodes;
using syntax::Object;
using syntax::Scope;

namespace {

bool canBeMapped(const Scope& scope) {
  if (!scope.node.is(Kind::FunctionDef, Kind::Lambda) || scope.suspends ||
      (scope.kind != Scope::Kind::Function && scope.kind != Scope::Kind::Lambda) ||
      scope.parent->kind == Scope::Kind::Class)
    return false;
  const Node parameters = scope.node["args"];
  const size_t count = parameters.list("posonlyargs").size() + parameters.list("args").size();
  return count >= 1 && count <= 1 + parameters.list("defaults").size();
}

bool isNamedIn(const syntax::ProjectModule& module, const std::string& dotted) {
  const auto isUnder = [&](const std::string& name) {
    return name == dotted || name.starts_with(dotted + ".");
  };
  const auto isReference = [&](const syntax::Reference& reference) {
    std::string path;
    for (const std::string& part : reference.path) path += (path.empty() ? "" : ".") + part;
    return isUnder(path);
  };
  const auto importsMember = [&](const syntax::ScopedNode& import) {
    return import.node.is(Kind::ImportFrom) &&
           std::ranges::any_of(import.node.list("names"), [&](Node alias) {
             return isUnder(module.sourceOf(import.node) + "." + alias.name("name"));
           });
  };
  const syntax::Scopes& scopes = *module.file->scopes;
  return std::ranges::any_of(module.imports, isUnder) ||
         std::ranges::any_of(scopes.references, isReference) ||
         std::ranges::any_of(scopes.imports, importsMember);
}

/// As `pd.Series.fillna = ...` and `mock.patch("pandas.Series.__add__")` do, but not `pd.options.x = ...`.
bool mayReplaceOperation(const syntax::ProjectModule& module, const RegionRules& rules,
                         const syntax::Exposures& exposures) {
  const auto isOperation = [&](const std::string& dotted) {
    const std::string name = dotted.substr(dotted.rfind('.') + 1);
    return name.starts_with("__") || rules.lists("methods", name) || rules.lists("functions", name) ||
           rules.lists("maps", name);
  };
  const bool isPatched = std::ranges::any_of(
      rules.plugin.libraries, [&](auto& library) { return exposures.patched.contains(library); });
  return std::ranges::any_of(module.file->scopes->references, [&](const syntax::Reference& reference) {
    const std::string& last = reference.path.back();
    if (reference.writes) return isPatched && reference.path.size() > 1 && isOperation(last);
    return reference.call && (last == "setattr" || last == "patch" || last == "object") &&
           std::ranges::any_of(reference.call.list("args"), [&](Node argument) {
             return argument.isString() && isOperation(argument.name("value"));
           });
  });
}

bool hasCallIn(Node node) { return node.is(Kind::Call) || std::ranges::any_of(node.children(), hasCallIn); }

void addNamesReadIn(Node node, std::set<std::string>& names) {
  if (node.is(Kind::Name)) names.insert(node.name("id"));
  for (const Node child : node.children()) addNamesReadIn(child, names);
}

/// Neither a column nor a tensor of several elements has a truth.
bool isTested(const Region::Slot& slot) {
  return slot.field == "test" || slot.field == "ifs" || slot.field == "guard" ||
         slot.parent.is(Kind::BoolOp) || (slot.parent.is(Kind::UnaryOp) && slot.parent["op"].is(Kind::Not));
}

} // namespace

/// Walks one module for one plugin.
class RegionFinder {
public:
  RegionFinder(Regions& regions, const syntax::Project& project, const syntax::ProjectModule& module,
               const Plugin& plugin, std::set<Node>& joined)
      : regions_(regions), project_(project), file_(*module.file), rules_(plugin), joined_(joined) {
    for (const std::string& text : rules_.listed("least-operations"))
      std::from_chars(text.data(), text.data() + text.size(), leastOperations_);
  }

  void run() { visitFields(file_.root(), file_.scopes->module()); }

private:
  using Slot = Region::Slot;

  Region blank(Region::Kind kind, const Slot& slot, Node node, const Scope& scope) const {
    return {.kind = kind,
            .plugin = &rules_.plugin,
            .file = &file_,
            .scope = &scope,
            .slot = slot,
            .span = node.span()};
  }

  void keep(Region region, Node node) {
    regions_.byNode_.emplace(node, &regions_.all.emplace_back(std::move(region)));
  }

  /// The names in a class's body are looked up in a mapping of its own.
  static bool canHaveRegions(const Scope& scope) { return scope.host().kind != Scope::Kind::Class; }

  void visitField(Node node, const std::string& field, const Scope& scope) {
    const Object value = node.value(field.c_str());
    if (!PyList_Check(value.get())) return visit({node, field}, value, scope);
    const std::vector<Object> items = value.items();
    for (size_t i = 0; i < items.size(); ++i) visit({node, field, static_cast<int>(i)}, items[i], scope);
    if (rules_.lists("joins-assignments", "true") && canHaveRegions(scope))
      joinAssignments(node, field, items, scope);
  }

  void visitFields(Node node, const Scope& scope) {
    if (node.is(Kind::Constant, Kind::TypeAlias)) return;
    if (node.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef, Kind::Lambda))
      return visitField(node, "body", file_.scopes->openedBy(node));
    if (node.is(Kind::ListComp, Kind::SetComp, Kind::DictComp, Kind::GeneratorExp))
      return visitComprehension(node, scope);
    for (const std::string& field : node.object()["_fields"].texts())
      if (field != "annotation" && field != "pattern") visitField(node, field, scope);
  }

  void visitComprehension(Node node, const Scope& outer) {
    const Scope& inner = file_.scopes->openedBy(node);
    const Nodes clauses = node.list("generators");
    for (const Node clause : clauses) {
      visitField(clause, "iter", clause == clauses.front() ? outer : inner);
      visitField(clause, "ifs", inner);
    }
    if (node.is(Kind::DictComp)) visitField(node, "key", inner);
    visitField(node, node.is(Kind::DictComp) ? "value" : "elt", inner);
  }

  void visit(const Slot& slot, const Object& value, const Scope& scope) {
    if (!PyObject_HasAttr(value.get(), syntax::attributeName("_fields"))) return;
    const Node node(value.get());
    if (node.is(Kind::Call)) interceptIfMapping(node, scope);
    const bool isOperation = node.is(Kind::BinOp, Kind::UnaryOp, Kind::Compare, Kind::Call);
    const std::optional<size_t> count = isOperation ? rules_.operationsIn(node) : std::nullopt;
    if (!count || !canHaveRegions(scope)) return visitFields(node, scope);
    if (*count < leastOperations_ || isTested(slot) || guesser_.isNumber(node, scope) ||
        (rules_.lists("needs-call", "true") && !hasCallIn(node)))
      return;
    Region region = blank(Region::Kind::Expression, slot, node, scope);
    RegionWriter writer(rules_, region);
    writer.addOutput(node);
    if (!writer.finish()) return visitFields(node, scope);
    keep(std::move(region), node);
    visitUnderDoubtful(node, scope);
  }

  /// An evaluator may take some operands of an operation and not others, so those are regions of their own.
  void visitUnderDoubtful(Node node, const Scope& scope) {
    if (node.is(Kind::BinOp) && rules_.lists("doubtful", spellingOfOperator(node["op"])))
      return visitFields(node, scope);
    for (const Node child : node.children()) visitUnderDoubtful(child, scope);
  }

  bool isJoinable(const Object& item, const Scope& scope) {
    const Node node =
        PyObject_HasAttr(item.get(), syntax::attributeName("_fields")) ? Node(item.get()) : Node();
    return node.is(Kind::Assign) && node.list("targets").size() == 1 &&
           node.list("targets")[0].is(Kind::Name) && !joined_.contains(node) &&
           rules_.operationsIn(node["value"]).value_or(0) != 0 && !guesser_.isNumber(node["value"], scope);
  }

  /// A run holds its leaves until it ends. So once it has replaced one, which Python would free there, it
  /// goes on only with that name.
  size_t endOfRun(const std::vector<Object>& items, size_t first, const Scope& scope) {
    std::set<std::string> read, assigned;
    std::string replaced;
    size_t end = first;
    for (; end < items.size() && isJoinable(items[end], scope); ++end) {
      const Node statement(items[end].get());
      const std::string target = statement.list("targets")[0].name("id");
      if (!replaced.empty() && target != replaced) break;
      addNamesReadIn(statement["value"], read);
      if (assigned.insert(target).second && read.contains(target)) replaced = target;
    }
    return end;
  }

  void joinAssignments(Node parent, const std::string& field, const std::vector<Object>& items,
                       const Scope& scope) {
    for (size_t first = 0, end = 0; first < items.size(); first = std::max(end, first + 1)) {
      end = endOfRun(items, first, scope);
      if (end - first < 2) continue;
      const Node opening(items[first].get());
      Region region =
          blank(Region::Kind::Assignments, {parent, field, static_cast<int>(first)}, opening, scope);
      region.statementCount = end - first;
      RegionWriter writer(rules_, region);
      for (size_t i = first; i < end; ++i) {
        const Node statement(items[i].get());
        joined_.insert(statement);
        writer.addOutput(statement["value"], statement.list("targets")[0].name("id"));
      }
      if (region.operationCount >= leastOperations_ && writer.finish()) keep(std::move(region), opening);
    }
  }

  /// The functions of the project that an argument may be.
  std::vector<const Scope*> functionsMeant(Node argument, const Scope& user) const {
    std::vector<const Scope*> named;
    if (argument.is(Kind::Lambda) && canBeMapped(file_.scopes->openedBy(argument)))
      return {&file_.scopes->openedBy(argument)};
    if (!argument.is(Kind::Name, Kind::Attribute)) return {};
    const std::string name = argument.name(argument.is(Kind::Name) ? "id" : "attr");
    std::vector<const Scope*> passedAround;
    for (const syntax::ProjectModule& module : project_.modules) {
      std::set<std::string> values;
      for (const syntax::Reference& reference : module.file->scopes->references)
        if (!reference.call && !reference.writes) values.insert(reference.path.back());
      for (const Scope& scope : module.file->scopes->all) {
        if (!scope.parent || !canBeMapped(scope)) continue;
        if (scope.name() == name) named.push_back(&scope);
        if (module.file.get() == &file_ &&
            (scope.kind == Scope::Kind::Lambda || values.contains(scope.name())))
          passedAround.push_back(&scope);
      }
    }
    const bool isVariable =
        argument.is(Kind::Name) && (user.owner(name) || file_.scopes->globalLines.contains(name));
    return named.empty() && isVariable ? passedAround : named;
  }

  void interceptIfMapping(Node call, const Scope& scope) {
    const Node callee = call["func"];
    const Nodes arguments = call.list("args");
    if (!callee.is(Kind::Attribute) || !rules_.lists("maps", callee.name("attr")) || arguments.size() != 1 ||
        !call.list("keywords").empty())
      return;
    const std::vector<const Scope*> functions = functionsMeant(arguments[0], scope);
    if (functions.empty()) return;
    regions_.mapped.insert(functions.begin(), functions.end());
    Region region = blank(Region::Kind::Receiver, {callee, "value"}, callee["value"], scope);
    RegionWriter(rules_, region).finish();
    keep(std::move(region), callee["value"]);
  }

  Regions& regions_;
  const syntax::Project& project_;
  const syntax::SourceFile& file_;
  RegionRules rules_;
  NumberGuesser guesser_;
  /// The assignments that are in some plugin's run.
  std::set<Node>& joined_;
  size_t leastOperations_ = 2;
};

Regions::Regions(const syntax::Project& project, const syntax::Exposures& exposures) {
  std::set<Node> joined;
  for (const Plugin* plugin : exposures.plugins) {
    const RegionRules rules(*plugin);
    const auto rulesOut = [&](const syntax::ProjectModule& module) {
      return std::ranges::any_of(rules.listed("unless"),
                                 [&](auto& dotted) { return isNamedIn(module, dotted); }) ||
             (!rules.lists("checks-patches", "true") && mayReplaceOperation(module, rules, exposures));
    };
    if (plugin->regions.empty() || plugin->glue.empty() || std::ranges::any_of(project.modules, rulesOut))
      continue;
    for (const syntax::ProjectModule& module : project.modules)
      RegionFinder(*this, project, module, *plugin, joined).run();
  }
}

std::vector<const Region*> Regions::at(Node expression, Region::Kind kind) const {
  std::vector<const Region*> found;
  for (auto [each, end] = byNode_.equal_range(expression); each != end; ++each)
    if (each->second->kind == kind) found.push_back(each->second);
  return found;
}

} // namespace hasten::lower
