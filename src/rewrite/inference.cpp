// Each round has the analysis assume every slot's type, and joins what then flows into it. Types only grow.
// Rounds first ignore what is unknown, since that may only be waiting for a later round. Once they settle,
// the unknown counts: a slot that any of it reaches, or that nothing does, is given up, with what follows.
#include "rewrite/inference.h"

#include "rewrite/shapes.h"

namespace hasten::rewrite {
namespace {

/// A slot that changes more often than this is given up, which bounds the number of rounds.
constexpr int kMostChanges = 16;

class Inferrer {
public:
  Inferrer(const Program& program, const AnnotationReaders& readers, bool acrossCalls)
      : program_(program), workspace_(program.workspace), readers_(readers), acrossCalls_(acrossCalls),
        result_{Lattice(program)}, lattice_(result_.lattice) {}

  Inference run() {
    for (const auto& module : program_.modules) {
      module_ = module.get();
      for (Node node : module->nodes()) addSlots(node);
    }
    settle();
    countsUnknown_ = true;
    do settle();
    while (giveUpHollowSlots());
    return std::move(result_);
  }

private:
  using Role = Slot::Role;

  Slot* slotAt(Node node) { return const_cast<Slot*>(result_.find(node)); }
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
    if (!node.is(Kind::Assign) || node.list("targets").size() != 1) return;
    const Node target = node.list("targets")[0];
    if (!target.is(Kind::Name, Kind::Attribute) || module_->scopeOf(node).kind == Scope::Kind::Class ||
        (!isNone(node["value"]) && !hollowTypeOf(program_, *module_, node["value"])))
      return;
    const check::Symbol* symbol = program_.symbolOf(*module_, target);
    if (!symbol || symbol->declarations[0].node != target || !readers_.allowsVariable(*module_, target))
      return;
    // A `global` or `nonlocal` name cannot be annotated, and a base has the say on its own fields.
    if (target.is(Kind::Name) && symbol->declarations[0].scope != symbol->scope) return;
    if (symbol->scope->cls && overridden(*symbol->scope->cls, symbol->name)) return;
    if (std::ranges::all_of(symbol->declarations, [](const check::Declaration& declaration) {
          return declaration.kind == check::Declaration::Kind::Variable && !declaration.annotation;
        }))
      addSlot(Role::Variable, target, nullptr);
  }

  const check::Symbol* overridden(const check::Class& cls, const std::string& name) const {
    workspace_.instance(cls);
    for (TypeRef ancestor : cls.ancestors)
      if (const check::Symbol* found =
              ancestor->cls && ancestor->cls != &cls ? ancestor->cls->scope->find(name) : nullptr)
        return found;
    return nullptr;
  }

  void settle() {
    for (bool hasChanged = true; hasChanged;) {
      for (const Slot& slot : result_.slots)
        workspace_.assume(slot.node, slot.type->is(TypeKind::Unknown) ? nullptr : slot.type);
      workspace_.reanalyze();
      for (const auto& module : program_.modules) {
        module_ = module.get();
        for (Node node : module->nodes()) observe(node);
      }
      hasChanged = false;
      for (Slot& slot : result_.slots) {
        const TypeRef type = declaredFor(slot);
        if (type == slot.type) continue;
        if (++slot.changes > kMostChanges) slot.evidence = workspace_.unknown();
        slot.type = declaredFor(slot);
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

  void flow(Slot* slot, TypeRef type) {
    if (!slot || !type) return;
    type = lattice_.general(type);
    if (countsUnknown_ || !type->is(TypeKind::Unknown)) slot->evidence = lattice_.join(slot->evidence, type);
  }

  void pass(Slot* parameter, TypeRef type) {
    if (parameter) parameter->isReached = true;
    flow(parameter, type);
  }

  /// As the analysis has it, except that an empty container has no items, and not unknown ones.
  TypeRef valueOf(Node expression) {
    if (TypeRef hollow = hollowTypeOf(program_, *module_, expression)) return hollow;
    if (expression.is(Kind::IfExp))
      return workspace_.unite({valueOf(expression["body"]), valueOf(expression["orelse"])});
    if (!expression.is(Kind::Tuple) || syntax::hasStarred(expression.list("elts")))
      return program_.typeOf(*module_, expression);
    Types items;
    for (Node item : expression.list("elts")) items.push_back(valueOf(item));
    return workspace_.tuple(items);
  }

  Slot* slotOf(Node expression) {
    const check::Symbol* symbol =
        expression.is(Kind::Name, Kind::Attribute) ? program_.symbolOf(*module_, expression) : nullptr;
    if (!symbol) return nullptr;
    const check::Declaration& first = symbol->declarations[0];
    Slot* slot = slotAt(first.node);
    if (slot) return slot->role == Role::Result ? nullptr : slot;
    // After `self.items = items`, what is done to the field is done to the parameter's container.
    if (!symbol->isInstanceAttribute || first.annotation || !first.value.is(Kind::Name)) return nullptr;
    const check::Symbol* source = first.scope->find(first.value.name("id"));
    return source ? slotAt(source->declarations[0].node) : nullptr;
  }

  /// Notes that the container which an expression gives also has the items of `type`.
  void widenContainer(Node expression, TypeRef type) {
    if (Slot* slot = slotOf(expression)) return flow(slot, type);
    Node owner =
        expression.is(Kind::Subscript) && !expression["slice"].is(Kind::Slice) ? expression["value"] : Node();
    if (expression.is(Kind::Call) && expression["func"].is(Kind::Attribute) &&
        expression["func"].name("attr") == "setdefault")
      owner = expression["func"]["value"];
    if (owner) store(owner, lattice_.never(), type);
  }

  /// A mapping gets the key and the item, and any other container just the item.
  void store(Node container, TypeRef key, TypeRef item) {
    if (Slot* slot = slotOf(container)) slot->isMutated = true;
    for (TypeRef member : program_.typeOf(*module_, container)->members()) {
      if (!Lattice::isMutableContainer(member)) continue;
      const Types arguments =
          member->arguments.size() == 2 ? Types{key, item} : Types{Lattice::isMapping(member) ? key : item};
      widenContainer(container, lattice_.withArguments(member, arguments));
    }
  }

  void storeAll(Node container, Node source) {
    const TypeRef type = valueOf(source), item = workspace_.itemType(type);
    const bool isDict =
        std::ranges::any_of(program_.typeOf(*module_, container)->members(), [](TypeRef member) {
          return Lattice::isMapping(member) && member->arguments.size() == 2;
        });
    if (type->is(TypeKind::Never)) return;
    if (!isDict) return store(container, item, item);
    const TypeRef pair = Lattice::isMapping(type) ? type : item;
    pair->arguments.size() == 2 ? store(container, pair->arguments[0], pair->arguments[1])
                                : store(container, workspace_.unknown(), workspace_.unknown());
  }

  /// Mutable containers are invariant, so one that two places share has one type.
  void share(Node source, TypeRef target) {
    for (TypeRef own : program_.typeOf(*module_, source)->members())
      for (TypeRef other : target->members())
        if (Lattice::isMutableContainer(own) && own->cls == other->cls && own->plain != other->plain &&
            !other->hasVariables && !other->hasUnknown && !other->hasAny)
          widenContainer(source, other);
  }

  void observe(Node node) {
    if (isDefinition(node)) return observeDefinition(node);
    if (node.is(Kind::Lambda)) return observeDefaults(node);
    if (node.is(Kind::Name, Kind::Attribute, Kind::Subscript) && node["ctx"].is(Kind::Store))
      observeTarget(node);
    if (node.is(Kind::Return, Kind::Yield, Kind::YieldFrom)) observeResult(node);
    if (node.is(Kind::Call)) observeLibraryCall(node);
    if (acrossCalls_ && node.is(Kind::Call, Kind::BinOp, Kind::AugAssign, Kind::Compare, Kind::Subscript))
      for (const check::Callee& callee : program_.calleesOf(*module_, node))
        for (const auto& binding : callee.bindings) observeArgument(binding);
    // Reading a missing key adds it.
    if (node.is(Kind::Subscript) && program_.typeOf(*module_, node["value"])->isOf("collections.defaultdict"))
      store(node["value"], valueOf(node["slice"]), lattice_.never());
  }

  void observeArgument(const check::Callee::Binding& binding) {
    Slot* slot = binding.parameter.node ? slotAt(binding.parameter.node) : nullptr;
    if (binding.isUnpacked || !binding.argument) return pass(slot, binding.type);
    const TypeRef hollow = hollowTypeOf(program_, *module_, binding.argument);
    pass(slot, hollow ? hollow : binding.type);
    if (!slot) return binding.parameter.type ? share(binding.argument, binding.parameter.type) : void();
    Slot* source = slotOf(binding.argument);
    if (source && slot->isMutated) source->isMutated = true;
    if (slot->isMutated || Lattice::isHollow(binding.type)) share(binding.argument, slot->type);
    if (!countsUnknown_ || hollow ||
        !binding.argument.is(Kind::Name, Kind::Attribute, Kind::Call, Kind::Subscript) ||
        Lattice::isHollow(binding.type) || workspace_.isAssignable(binding.type, slot->type))
      return;
    if (slot->isView && slot->type == lattice_.view(slot->evidence)) flow(slot, workspace_.unknown());
    slot->isView = true;
  }

  void observeTarget(Node target) {
    const Node statement = module_->parentOf(target);
    const Node value =
        statement.is(Kind::Assign, Kind::AnnAssign, Kind::NamedExpr) ? statement["value"] : Node();
    const TypeRef type = value ? valueOf(value) : assignedTo(target);
    if (statement.is(Kind::AugAssign) && std::ranges::any_of(type->members(), Lattice::isMutableContainer))
      return storeAll(target, statement["value"]);
    if (target.is(Kind::Subscript)) {
      if (!target["slice"].is(Kind::Slice)) return store(target["value"], valueOf(target["slice"]), type);
      return value ? storeAll(target["value"], value) : void();
    }
    Slot* slot = slotOf(target);
    // A parameter has to admit what the body assigns to it.
    flow(slot, type);
    if (slot && value) share(value, slot->type);
    if (value && statement.is(Kind::AnnAssign)) share(value, program_.typeOf(*module_, target));
  }

  /// The analysis gives a target its assumed type when the value does not fit, so this looks at the value.
  TypeRef assignedTo(Node target) {
    const Node parent = module_->parentOf(target);
    if (parent.is(Kind::Assign)) return valueOf(parent["value"]);
    if (parent.is(Kind::For)) return workspace_.itemType(valueOf(parent["iter"]));
    if (parent.is(Kind::AugAssign)) {
      const TypeRef own = program_.typeOf(*module_, target), other = valueOf(parent["value"]);
      const bool isNumber = own->isOf("builtins.int") || own->isOf("builtins.bool");
      return isNumber && (parent["op"].is(Kind::Div) || other->isOf("builtins.float"))
                 ? workspace_.instance("builtins.float")
                 : own;
    }
    const Nodes targets = parent.is(Kind::Tuple, Kind::List) ? parent.list("elts") : Nodes();
    if (targets.empty() || syntax::hasStarred(targets)) return program_.typeOf(*module_, target);
    const TypeRef whole = assignedTo(parent);
    if (whole->is(TypeKind::Tuple) && whole->arguments.size() == targets.size())
      return whole->arguments[std::ranges::find(targets, target) - targets.begin()];
    return whole->is(TypeKind::Never) ? whole : program_.typeOf(*module_, target);
  }

  void observeLibraryCall(Node call) {
    const Node callee = call["func"];
    const Nodes arguments = call.list("args");
    if (syntax::hasStarred(arguments)) return;
    const std::string name = module_->meaningOf(callee),
                      method = callee.is(Kind::Attribute) ? callee.name("attr") : "";
    if (arguments.size() == 2 &&
        isOneOf(name, {"heapq.heappush", "heapq.heappushpop", "heapq.heapreplace", "bisect.insort"}))
      store(arguments[0], lattice_.never(), valueOf(arguments[1]));
    if (!arguments.empty() && isOneOf(method, {"append", "appendleft", "add", "insert", "setdefault"}))
      store(callee["value"], valueOf(arguments[0]), valueOf(arguments.back()));
    if (isOneOf(method, {"extend", "extendleft", "update"}))
      for (Node source : arguments) storeAll(callee["value"], source);
    if (Slot* slot = isOneOf(method, {"sort", "pop", "remove", "clear", "reverse", "discard", "copy"})
                         ? slotOf(callee["value"])
                         : nullptr)
      slot->isMutated = true;

    if (!acrossCalls_) return;
    if (isOneOf(name, {"builtins.map", "builtins.filter"}))
      for (size_t i = 1; i < arguments.size(); ++i) callWithItems(arguments[0], i - 1, arguments[i]);
    const bool isRanking =
        isOneOf(name, {"builtins.sorted", "builtins.min", "builtins.max"}) && arguments.size() == 1;
    for (Node keyword : call.list("keywords"))
      if (keyword.name("arg") == "key" && (isRanking || method == "sort"))
        callWithItems(keyword["value"], 0, isRanking ? arguments[0] : callee["value"]);
  }

  void callWithItems(Node function, size_t position, Node iterable) {
    for (TypeRef member : program_.typeOf(*module_, function)->members())
      if (member->is(TypeKind::Function) && position < member->parameters.size())
        pass(slotAt(member->parameters[position].node), workspace_.itemType(valueOf(iterable)));
  }

  void observeResult(Node node) {
    Slot* slot = slotAt(module_->scopeOf(node).node);
    const Node definition = module_->scopeOf(node).node, value = node["value"];
    if (!slot) {
      const check::Scope* body =
          isDefinition(definition) && definition["returns"] && value ? bodyOf(definition) : nullptr;
      return body && node.is(Kind::Return) ? share(value, workspace_.returnType(*body->function)) : void();
    }
    if (value && module_->meaningOf(value) == "builtins.NotImplemented") return;
    TypeRef type = value ? valueOf(value) : workspace_.none();
    if (node.is(Kind::Return) && !slot->function->isGenerator) {
      // What a subclass inherits would be declared to give only the base.
      if (value.is(Kind::Name) && value.name("id") == "self" && subclassed_.contains(slot->function->owner))
        type = workspace_.unknown();
      flow(slot, type);
      if (value && Lattice::isHollow(type)) share(value, slot->type);
      return;
    }
    // A generator that takes or returns values is more than an iterator.
    if (node.is(Kind::Return) ? bool(value) : !module_->parentOf(node).is(Kind::Expr))
      return flow(slot, workspace_.unknown());
    if (node.is(Kind::YieldFrom)) type = workspace_.itemType(type);
    if (!node.is(Kind::Return))
      flow(slot,
           workspace_.instance(slot->function->isAsync ? "typing.AsyncIterator" : "typing.Iterator", {type}));
  }

  void observeDefaults(Node function) {
    for (Node parameter : syntax::parametersOf(function)) {
      Slot* slot = slotAt(parameter);
      const Node value = slot ? defaultOf(function, parameter) : Node();
      if (!value) continue;
      // None and a bare `object()` stand for a missing argument, and say nothing of a real one.
      const TypeRef type = valueOf(value);
      isNone(value) ? flow(slot, type)
                    : pass(slot, type->isOf("builtins.object") ? workspace_.unknown() : type);
    }
  }

  void observeDefinition(Node node) {
    const check::Scope* body = bodyOf(node);
    if (!body) return;
    const check::Function& function = *body->function;
    observeDefaults(node);
    if (Slot* slot = slotAt(node); slot && !function.isGenerator) {
      const Nodes statements = node.list("body");
      // A placeholder says nothing of what the method gives.
      const bool isPlaceholder = !node.list("decorator_list").empty() && function.owner &&
                                 std::ranges::any_of(node.list("decorator_list"), [&](Node decorator) {
                                   return module_->meaningOf(decorator) == "abc.abstractmethod";
                                 });
      if (!isPlaceholder && canReachEnd(program_, *module_, statements)) flow(slot, workspace_.none());
    }
    if (!function.owner) return;
    for (const check::Class* base : lattice_.basesOf(*function.owner)) subclassed_.insert(base);
    const Nodes parameters = syntax::parametersOf(node);
    if (parameters.size() > 1 && isOneOf(function.name, {"__getattr__", "__setattr__", "__delattr__"}))
      pass(slotAt(parameters[1]), workspace_.instance("builtins.str"));
    if (function.name == "__exit__" || function.name == "__aexit__")
      for (Node parameter : parameters)
        if (std::ranges::all_of(
                module_->usesOf(module_->scopes().openedBy(node), parameter.name("arg")),
                [&](Node use) { return !module_->parentOf(use).is(Kind::Attribute, Kind::Call); }))
          pass(slotAt(parameter), workspace_.instance("builtins.object"));
    if (!isOneOf(function.name, {"__init__", "__new__", "__init_subclass__"})) observeOverride(function);
  }

  /// A method takes what the one that it overrides takes, and that one may give what this one gives.
  void observeOverride(const check::Function& function) {
    const check::Symbol* symbol = overridden(*function.owner, function.name);
    if (!symbol || !isDefinition(symbol->declarations[0].node)) return;
    const Node base = symbol->declarations[0].node;
    const check::Scope* baseBody = symbol->module().openedBy(base);
    if (!baseBody) return;
    const auto& inherited = workspace_.signatureOf(*baseBody->function)->parameters;
    const auto& own = workspace_.signatureOf(function)->parameters;
    for (size_t i = 1; i < std::min(own.size(), inherited.size()); ++i) {
      if (own[i].collects() || inherited[i].collects()) break;
      for (const auto& [from, to] : {std::pair(inherited[i], own[i]), std::pair(own[i], inherited[i])}) {
        const Slot* source = slotAt(from.node);
        source && !source->isReached ? flow(slotAt(to.node), from.type) : pass(slotAt(to.node), from.type);
      }
    }
    flow(slotAt(base), workspace_.returnType(function));
  }

  const Program& program_;
  check::Workspace& workspace_;
  const AnnotationReaders& readers_;
  const bool acrossCalls_;
  Inference result_;
  const Lattice& lattice_;
  const Module* module_ = nullptr;
  std::set<const check::Class*> subclassed_;
  bool countsUnknown_ = false;
};

} // namespace

Inference infer(const Program& program, const AnnotationReaders& readers, bool acrossCalls) {
  return Inferrer(program, readers, acrossCalls).run();
}

} // namespace hasten::rewrite
