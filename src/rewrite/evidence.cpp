#include "rewrite/evidence.h"

#include "rewrite/shapes.h"

namespace hasten::rewrite {
namespace {

class Evidence {
public:
  Evidence(const Program& program, Inference& inference, const Round& round)
      : program_(program), workspace_(program.workspace), inference_(inference), lattice_(inference.lattice),
        acrossCalls_(round.acrossCalls), countsUnknown_(round.countsUnknown) {}

  void gather(const std::set<const Module*>& skipped) {
    for (const auto& module : program_.modules)
      for (const check::Class& cls : program_.analysisOf(*module).classes) {
        workspace_.instance(cls);
        for (const check::Class* base : lattice_.basesOf(cls)) subclassed_.insert(base);
      }
    for (const auto& module : program_.modules) {
      module_ = module.get();
      if (skipped.contains(module_)) continue;
      for (Node node : module->nodes()) observe(node);
    }
  }

private:
  using Role = Slot::Role;

  Slot* slotAt(Node node) { return const_cast<Slot*>(inference_.find(node)); }
  const check::Scope* bodyOf(Node definition) const {
    return program_.analysisOf(*module_).openedBy(definition);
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

  /// The slot of `*rest` or `**keywords` is for one item, and not for the variable.
  Slot* variableAt(Node declaration) {
    Slot* slot = slotAt(declaration);
    if (!slot || slot->role != Role::Parameter) return slot && slot->role == Role::Variable ? slot : nullptr;
    const Node arguments = slot->module->parentOf(declaration);
    return arguments["vararg"] == declaration || arguments["kwarg"] == declaration ? nullptr : slot;
  }

  Slot* slotOf(Node expression) {
    const check::Symbol* symbol =
        expression.is(Kind::Name, Kind::Attribute) ? program_.symbolOf(*module_, expression) : nullptr;
    if (!symbol) return nullptr;
    const check::Declaration& first = symbol->declarations[0];
    if (Slot* slot = variableAt(first.node)) return slot;
    // After `self.items = items`, what is done to the field is done to the parameter's container.
    if (!symbol->isInstanceAttribute || first.annotation || !first.value.is(Kind::Name)) return nullptr;
    const check::Symbol* source = first.scope->find(first.value.name("id"));
    return source ? variableAt(source->declarations[0].node) : nullptr;
  }

  /// The analysis has `known` for a variable with no slot, which is also given `type`.
  void noteGrowth(Node variable, TypeRef known, TypeRef type) {
    const check::Symbol* symbol =
        variable.is(Kind::Name, Kind::Attribute) ? program_.symbolOf(*module_, variable) : nullptr;
    if (!symbol || known->hasUnknown || type->hasUnknown) return;
    known = lattice_.general(known);
    if (lattice_.join(known, lattice_.general(type))->plain != known->plain)
      inference_.outgrown.insert(symbol->declarations[0].node);
  }

  /// The analysis does not follow a store to a field from outside its class, or to another function's
  /// variable.
  void observeDistantStore(Node target, TypeRef type) {
    const check::Symbol* symbol = program_.symbolOf(*module_, target);
    if (!symbol || symbol->declarations[0].kind != check::Declaration::Kind::Variable) return;
    if (symbol->isInstanceAttribute &&
        !std::ranges::count(symbol->declarations, target, &check::Declaration::node))
      noteGrowth(target, workspace_.typeOf(*symbol), type);
    else if (symbol->isShared && &symbol->module() == &program_.analysisOf(*module_))
      noteGrowth(target, assignedTo(symbol->declarations[0].node), type);
  }

  /// Notes that the container which an expression gives also has the items of `type`.
  void widenContainer(Node expression, TypeRef type) {
    if (Slot* slot = slotOf(expression)) return flow(slot, type);
    noteGrowth(expression, program_.typeOf(*module_, expression), type);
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
    // In `d[k] = d.get(k, 0) + 1`, the item has no type until the key has one.
    if (!countsUnknown_ && item->hasUnknown) item = lattice_.never();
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
    if (node.is(Kind::Call) && acrossCalls_) observeWrappedCall(node);
    // An `Iterator` has no such method, and which generator this is cannot be told.
    if (node.is(Kind::Attribute) && isOneOf(node.name("attr"), {"close", "throw", "send"}) &&
        program_.typeOf(*module_, node["value"])->isOf("typing.Iterator"))
      for (Slot& slot : inference_.slots)
        if (slot.role == Role::Result && slot.function->isGenerator) flow(&slot, workspace_.unknown());
    if (acrossCalls_ && node.is(Kind::Call, Kind::BinOp, Kind::AugAssign, Kind::Subscript))
      for (const check::Callee& callee : program_.calleesOf(*module_, node)) observeCallee(callee);
    if (acrossCalls_ && node.is(Kind::Compare)) observeComparison(node);
    // Reading a missing key adds it.
    if (node.is(Kind::Subscript) && program_.typeOf(*module_, node["value"])->isOf("collections.defaultdict"))
      store(node["value"], valueOf(node["slice"]), lattice_.never());
  }

  /// True if the value has the join's type but for invariance, as a `list[Cat]` has `list[Animal]`'s. A
  /// display takes whichever is asked of it.
  bool clashes(Node value, TypeRef type, TypeRef joined) const {
    return countsUnknown_ && value.is(Kind::Name, Kind::Attribute, Kind::Call, Kind::Subscript) &&
           !Lattice::isHollow(type) && !workspace_.isAssignable(type, joined);
  }

  void observeCallee(const check::Callee& callee) {
    for (const auto& binding : callee.bindings) observeArgument(binding);
    if (!callee.function || callee.function->scope->module->origin != check::Module::Origin::Project) return;
    // A call that leaves out an argument does pass the default, even None.
    for (Node parameter : syntax::parametersOf(callee.function->node))
      if (Slot* slot = slotAt(parameter);
          slot && !slot->isReached && defaultOf(callee.function->node, parameter))
        slot->isReached = true;
  }

  void observeComparison(Node node) {
    static constexpr std::pair<Kind, const char*> kMethods[] = {
        {Kind::Lt, "__lt__"},  {Kind::LtE, "__le__"},      {Kind::Gt, "__gt__"},
        {Kind::GtE, "__ge__"}, {Kind::In, "__contains__"}, {Kind::NotIn, "__contains__"}};
    const Nodes operators = node.list("ops"), operands = node.list("comparators");
    for (size_t i = 0; i < operators.size(); ++i) {
      const auto method =
          std::ranges::find(kMethods, operators[i].kind(), &std::pair<Kind, const char*>::first);
      if (method == std::end(kMethods)) continue;
      Node receiver = i == 0 ? node["left"] : operands[i - 1], argument = operands[i];
      if (operators[i].is(Kind::In, Kind::NotIn)) std::swap(receiver, argument);
      for (TypeRef member : program_.typeOf(*module_, receiver)->members()) {
        const check::Symbol* symbol =
            member->cls ? workspace_.findMember(*member->cls, method->second) : nullptr;
        if (symbol && isDefinition(symbol->declarations[0].node))
          if (const Nodes parameters = syntax::parametersOf(symbol->declarations[0].node);
              parameters.size() == 2)
            pass(slotAt(parameters[1]), valueOf(argument));
      }
    }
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
    if (!clashes(binding.argument, binding.type, slot->type)) return;
    if (slot->isView && slot->type == lattice_.view(slot->evidence)) flow(slot, workspace_.unknown());
    slot->isView = true;
  }

  /// The analysis sees only the wrapper of a cached function.
  void observeWrappedCall(Node call) {
    const check::Symbol* symbol =
        call["func"].is(Kind::Name, Kind::Attribute) ? program_.symbolOf(*module_, call["func"]) : nullptr;
    const Node definition = symbol ? symbol->declarations[0].node : Node();
    const Nodes arguments = call.list("args");
    if (!isDefinition(definition) || definition.list("decorator_list").empty() ||
        syntax::hasStarred(arguments) ||
        std::ranges::none_of(program_.calleesOf(*module_, call), [](const check::Callee& callee) {
          return callee.function && callee.function->owner &&
                 callee.function->owner->name == "_lru_cache_wrapper";
        }))
      return;
    Nodes parameters = syntax::parametersOf(definition);
    if (symbol->scope->cls && !parameters.empty() && !slotAt(parameters[0]))
      parameters.erase(parameters.begin());
    for (size_t i = 0; i < std::min(arguments.size(), parameters.size()); ++i)
      pass(slotAt(parameters[i]), valueOf(arguments[i]));
    for (Node keyword : call.list("keywords"))
      for (Node parameter : parameters)
        if (parameter.name("arg") == keyword.name("arg")) pass(slotAt(parameter), valueOf(keyword["value"]));
  }

  /// Of the definitions of a property, only the setter has two parameters.
  void observeSetter(Node target, TypeRef type) {
    const check::Symbol* symbol = program_.symbolOf(*module_, target);
    if (!symbol) return;
    for (const check::Declaration& declaration : symbol->declarations)
      if (isDefinition(declaration.node) && !declaration.node.list("decorator_list").empty())
        if (const Nodes parameters = syntax::parametersOf(declaration.node); parameters.size() == 2)
          pass(slotAt(parameters[1]), type);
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
    if (target.is(Kind::Attribute) && acrossCalls_) observeSetter(target, type);
    Slot* slot = slotOf(target);
    if (!slot) observeDistantStore(target, type);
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
      const Node source = value.is(Kind::Call) ? value["func"] : value;
      if (source.is(Kind::Name) && isOneOf(source.name("id"), {"self", "cls"}) &&
          subclassed_.contains(slot->function->owner))
        type = workspace_.unknown();
      flow(slot, type);
      if (value && Lattice::isHollow(type)) share(value, slot->type);
      if (value && clashes(value, type, slot->type)) flow(slot, workspace_.unknown());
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
      const bool isPlaceholder = (function.owner && function.owner->isProtocol) ||
                                 std::ranges::any_of(node.list("decorator_list"), [&](Node decorator) {
                                   return module_->meaningOf(decorator) == "abc.abstractmethod";
                                 });
      if (!isPlaceholder && canReachEnd(program_, *module_, statements)) flow(slot, workspace_.none());
    }
    if (!function.owner) return;

    const Nodes parameters = syntax::parametersOf(node);
    if (parameters.size() > 1 && isOneOf(function.name, {"__getattr__", "__setattr__", "__delattr__"}))
      pass(slotAt(parameters[1]), workspace_.instance("builtins.str"));
    const bool isEquality = isOneOf(function.name, {"__eq__", "__ne__"});
    // Sorting calls it with two of a kind, and so must whatever compares with an `__eq__` that makes no test.
    if (parameters.size() == 2 &&
        (isEquality || isOneOf(function.name, {"__lt__", "__le__", "__gt__", "__ge__"}))) {
      const Nodes& uses = module_->usesOf(module_->scopes().openedBy(node), parameters[1].name("arg"));
      const auto readsMember = [&](Node use) {
        const Node parent = module_->parentOf(use);
        return parent.is(Kind::Attribute) && workspace_.findMember(*function.owner, parent.name("attr"));
      };
      if (std::ranges::all_of(uses, readsMember) && !(isEquality && uses.empty())) {
        pass(slotAt(parameters[1]), workspace_.instance(*function.owner));
        if (isEquality) return;
      }
    }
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
    const check::Symbol* symbol = program_.overridden(*function.owner, function.name);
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
  Inference& inference_;
  const Lattice& lattice_;
  const bool acrossCalls_, countsUnknown_;
  const Module* module_ = nullptr;
  std::set<const check::Class*> subclassed_;
};

} // namespace

void gatherEvidence(const Program& program, Inference& inference, const Round& round) {
  Evidence(program, inference, round).gather(round.skipped);
}

} // namespace hasten::rewrite
