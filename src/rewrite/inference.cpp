// Each round has the analysis assume every slot's type, and joins what then flows into it. Types only grow.
// Rounds first ignore what is unknown, since that may only be waiting for a later round. Once they settle,
// the unknown counts: a slot that any of it reaches, or that nothing does, is given up, with what follows.
#include "rewrite/inference.h"

#include "rewrite/evidence.h"
#include "rewrite/shapes.h"

namespace hasten::rewrite {
namespace {

/// A slot that changes more often than this is given up, which bounds the number of rounds.
constexpr int kMostChanges = 16;

class Inferrer {
public:
  Inferrer(const Program& program, const AnnotationReaders& readers, bool acrossCalls)
      : program_(program), workspace_(program.workspace), readers_(readers), round_{acrossCalls},
        result_{Lattice(program)}, lattice_(result_.lattice) {}

  Inference run() {
    for (const auto& module : program_.modules) {
      module_ = module.get();
      for (Node node : module->nodes()) addSlots(node);
    }
    do settle();
    while (addOutgrownSlots());
    round_.countsUnknown = true;
    round_.skipped.clear();
    do settle();
    while (giveUpHollowSlots());
    return std::move(result_);
  }

private:
  using Role = Slot::Role;

  const check::Scope* bodyOf(Node definition) const {
    return program_.analysisOf(*module_).openedBy(definition);
  }

  void addSlot(Role role, Node node, const check::Function* function) {
    result_.places[node] = result_.slots.size();
    result_.slots.push_back({role, module_, node, function, lattice_.never(), lattice_.never()});
  }

  /// A lambda that is handed to a declared parameter gets its types from that.
  bool needsSlots(Node lambda) const {
    Node call = module_->parentOf(lambda);
    if (call.is(Kind::Other)) call = module_->parentOf(call);
    if (!call.is(Kind::Call)) return true;
    for (const check::Callee& callee : program_.calleesOf(*module_, call))
      for (const auto& binding : callee.bindings)
        if (binding.argument == lambda && binding.parameter.node && !binding.parameter.node["annotation"])
          return true;
    return false;
  }

  bool isStatic(Node definition) const {
    return std::ranges::any_of(definition.list("decorator_list"), [&](Node decorator) {
      return module_->meaningOf(decorator) == "builtins.staticmethod";
    });
  }

  void addSlots(Node node) {
    if (node.is(Kind::Lambda) && needsSlots(node))
      for (Node parameter : syntax::parametersOf(node)) addSlot(Role::Parameter, parameter, nullptr);
    if (!module_->isRewritten) return;
    if (const check::Scope* body = isDefinition(node) ? bodyOf(node) : nullptr) {
      if (!readers_.objectionTo(*module_, *body->function).empty()) return;
      const Nodes parameters = syntax::parametersOf(node);
      const bool hasReceiver = body->function->owner && !isStatic(node);
      for (size_t i = 0; i < parameters.size(); ++i)
        if (!parameters[i]["annotation"] &&
            (i > 0 || !hasReceiver || parameters[i] == node["args"]["vararg"]))
          addSlot(Role::Parameter, parameters[i], body->function);
      if (!node["returns"]) addSlot(Role::Result, node, body->function);
    }
    if (node.is(Kind::Assign) && (isNone(node["value"]) || hollowTypeOf(program_, *module_, node["value"])))
      addVariableSlot(node);
  }

  /// Only once types have settled is it known which variables need more than their first value gives.
  bool addOutgrownSlots() {
    const size_t before = result_.slots.size();
    for (const auto& module : program_.modules) {
      module_ = module.get();
      if (module_->isRewritten && !result_.outgrown.empty())
        for (Node node : module->nodes())
          if (result_.outgrown.contains(node) && !result_.find(node) &&
              module->parentOf(node).is(Kind::Assign))
            addVariableSlot(module->parentOf(node));
    }
    round_.skipped.clear();
    return result_.slots.size() > before;
  }

  void addVariableSlot(Node node) {
    if (node.list("targets").size() != 1) return;
    const Node target = node.list("targets")[0];
    if (!target.is(Kind::Name, Kind::Attribute) || module_->scopeOf(node).kind == Scope::Kind::Class) return;
    const check::Symbol* symbol = program_.symbolOf(*module_, target);
    if (!symbol || symbol->declarations[0].node != target || !readers_.allowsVariable(*module_, target))
      return;
    // A `global` or `nonlocal` name cannot be annotated, and a base has the say on its own fields.
    if (target.is(Kind::Name) && symbol->declarations[0].scope != symbol->scope) return;
    if (symbol->scope->cls && program_.overridden(*symbol->scope->cls, symbol->name)) return;
    if (std::ranges::all_of(symbol->declarations, [](const check::Declaration& declaration) {
          return declaration.kind == check::Declaration::Kind::Variable && !declaration.annotation;
        }))
      addSlot(Role::Variable, target, nullptr);
  }

  void updateAssumptions() {
    Types types;
    for (const Slot& slot : result_.slots) types.push_back(slot.type);
    if (std::exchange(assumed_, types) == types) return;
    for (const Slot& slot : result_.slots)
      workspace_.assume(slot.node, slot.type->is(TypeKind::Unknown) ? nullptr : slot.type);
    workspace_.reanalyze();
  }

  void settle() {
    for (bool hasChanged = true; hasChanged;) {
      updateAssumptions();
      result_.outgrown.clear();
      gatherEvidence(program_, result_, round_);
      // A module of plain data, such as a generated table, depends on nothing but its own slots.
      for (const auto& module : program_.modules)
        if (module->scopes().imports.empty() &&
            std::ranges::none_of(module->scopes().all, [](const Scope& scope) {
              return scope.kind == Scope::Kind::Function || scope.kind == Scope::Kind::Lambda;
            }))
          round_.skipped.insert(module.get());
      hasChanged = false;
      for (Slot& slot : result_.slots) {
        const TypeRef type = declaredFor(slot);
        if (type == slot.type) continue;
        if (++slot.changes > kMostChanges) slot.evidence = workspace_.unknown();
        slot.type = declaredFor(slot);
        round_.skipped.erase(slot.module);
        hasChanged = true;
      }
    }
  }

  /// Parameters go first, since what is computed from them may then have a type after all.
  bool giveUpHollowSlots() {
    for (bool takesAll : {false, true}) {
      bool found = false;
      for (Slot& slot : result_.slots) {
        const bool isEmpty =
            slot.type->is(TypeKind::Never) || (slot.role != Role::Result && slot.type->is(TypeKind::None));
        const bool isLost = takesAll ? isEmpty || Lattice::isHollow(slot.type)
                                     : slot.role == Role::Parameter && (isEmpty || !slot.isReached);
        if (!isLost || slot.type->is(TypeKind::Unknown)) continue;
        slot.type = slot.evidence = workspace_.unknown();
        round_.skipped.erase(slot.module);
        found = true;
      }
      if (found) return true;
    }
    return false;
  }

  TypeRef declaredFor(const Slot& slot) const {
    if (slot.role != Role::Parameter || !slot.function) return slot.evidence;
    if (slot.isView) return slot.isMutated ? workspace_.unknown() : lattice_.view(slot.evidence);
    if (slot.function->name.starts_with('_')) return slot.evidence;
    // A public function takes the most general class that has all it uses.
    const Module& module = *slot.module;
    const Nodes& uses = module.usesOf(module.scopes().openedBy(slot.function->node), slot.node.name("arg"));
    TypeRef result = lattice_.never();
    for (TypeRef member : slot.evidence->members()) {
      if (member->is(TypeKind::Instance))
        for (const check::Class* base : lattice_.basesOf(*member->cls))
          if (std::ranges::all_of(uses, [&](Node use) {
                const Node parent = module.parentOf(use);
                return parent.is(Kind::Attribute)
                           ? workspace_.findMember(*base, parent.name("attr")) != nullptr
                           : parent.is(Kind::Compare) && isNone(parent.list("comparators")[0]);
              }))
            member = workspace_.instance(*base);
      result = lattice_.join(result, member);
    }
    return result;
  }

  const Program& program_;
  check::Workspace& workspace_;
  const AnnotationReaders& readers_;
  Round round_;
  Types assumed_;
  Inference result_;
  const Lattice& lattice_;
  const Module* module_ = nullptr;
};

} // namespace

Inference infer(const Program& program, const AnnotationReaders& readers, bool acrossCalls) {
  return Inferrer(program, readers, acrossCalls).run();
}

} // namespace hasten::rewrite
