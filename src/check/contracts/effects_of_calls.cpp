#include "check/contracts/effects.h"

namespace hasten::check::contracts {
namespace {

bool isProjectClass(const Class& cls) { return hasBodies(*cls.scope->module); }

/// `Vec[int]` is called as `Vec` is.
Node withoutTypeArguments(Node head) { return head.is(Kind::Subscript) ? head["value"] : head; }

Effect unknownCall(const std::string& shown) {
  return {.kind = Effect::Kind::Unknown, .action = shown.empty() ? "a computed function" : inQuotes(shown)};
}

} // namespace

Value EffectWalker::evaluateCall(Node node) {
  const Node head = node["func"];
  Call call{.node = node};
  call.receiver.node = head.is(Kind::Attribute) ? head["value"] : head;
  call.receiver.value = evaluate(call.receiver.node);
  std::string name = workspace_.importedName(module_, withoutTypeArguments(head));
  const auto take = [&](Node argument) {
    if (!isAmong(name, "builtins.isinstance builtins.callable")) mention(argument);
    return call.values[argument] = evaluate(argument);
  };
  for (const Node argument : node.list("args")) {
    const Value value = take(argument);
    call.positional.push_back({argument.is(Kind::Starred) ? value.item() : value, argument});
  }
  for (const Node keyword : node.list("keywords")) take(keyword["value"]);

  if (const std::vector<Target> targets = targetsOfCall(workspace_, module_, node); !targets.empty()) {
    Value result;
    for (const Target& target : targets) result.join(callProject(target, call));
    return result;
  }
  const TypeRef type = typeOf(head);
  const Class* cls = type->is(TypeKind::Class) ? type->arguments[0]->cls : nullptr;
  if (cls && isProjectClass(*cls)) return construct(*cls, call);
  if (head.is(Kind::Attribute) && effectOfFunction(name).kind != LibraryEffect::Kind::Outside) {
    const TypeRef owner = typeOf(call.receiver.node);
    const bool isNamespace = owner->is(TypeKind::Module, TypeKind::Class) || owner->isDynamic() ||
                             effectOfFunction(name).kind != LibraryEffect::Kind::Unknown;
    if (name.empty() || !isNamespace) return callMethod(call, head.name("attr"));
  }
  // A variable can stand for a library's function, as after `sqrt = math.sqrt`.
  if (name.empty() && type->function && !type->function->owner && type->function->symbol)
    name = type->function->symbol->fullName();
  if (!name.empty()) return callLibrary(call, name);
  // What a parameter stands for is judged where it is passed.
  const auto isShared = [&](Root root) { return root.symbol->scope->kind == Scope::Kind::Module; };
  if (!type->is(TypeKind::Class) && std::ranges::any_of(call.receiver.value.roots(), isShared))
    add(unknownCall(dottedText(head)), head.span());
  return Value::own();
}

Value EffectWalker::callProject(const Target& target, const Call& call) {
  const Function& callee = *target.function;
  const Span span = call.node.span();
  for (const char* binder : {"hasten.native.extern", "hasten.ffi.bind"}) {
    const Node decorator = decoratorNamed(workspace_, *callee.scope->module, callee.node, binder);
    if (decorator && !keywordOf(decorator, "pure"))
      add({.action = "calls the C function " + inQuotes(callee.name) + ", whose binding lacks `pure=True`"},
          span);
  }

  Bindings bindings;
  const Nodes parameters = syntax::parametersOf(callee.node);
  const Symbol* self =
      target.hasReceiver && !parameters.empty() ? variableOf(callee, parameters[0]) : nullptr;
  const bool isBoundEarlier = !call.node["func"].is(Kind::Attribute) && callee.name != "__call__";
  if (self && !target.constructs && !isBoundEarlier) bindings[self] = call.receiver;
  for (const Argument& argument : argumentsOf(target, call.node)) {
    const Value& value = call.values.at(argument.value);
    Operand& bound = bindings[variableOf(callee, argument.parameter)];
    bound.value.join(argument.isCollected ? value.held() : value);
    if (!argument.isCollected) bound.node = argument.value;

    const TypeRef type = declaredTypeOf(workspace_, callee, argument.parameter);
    const Marker* ownership = type ? markerOf(type, "Ownership") : nullptr;
    if (!ownership || ownership->arguments.empty()) continue;
    const std::string place =
        inQuotes(argument.parameter.name("arg")) + " of " + inQuotes(displayName(callee));
    if (ownership->arguments[0] == "Mut")
      addForRoots({.kind = Effect::Kind::Lends, .action = place}, value, span);
    if (ownership->arguments[0] == "Owned")
      addForParameters({.kind = Effect::Kind::Gives, .action = place}, value, span);
  }
  return apply(callee, bindings, span, target.constructs ? self : nullptr);
}

Value EffectWalker::construct(const Class& cls, const Call& call) {
  const Function* finisher = functionOf(workspace_.findMember(cls, "__post_init__"));
  if (finisher && hasBodies(*finisher->scope->module)) apply(*finisher, {}, call.node.span());
  Value instance = Value::own();
  if (cls.isDataclass || cls.isNamedTuple || cls.isTypedDict)
    for (const auto& [node, value] : call.values)
      instance.insert(1, node.is(Kind::Starred) ? value.everyItem() : value);
  return instance;
}

Value EffectWalker::callMethod(const Call& call, const std::string& method) {
  const Operand& receiver = call.receiver;
  const bool isSuper = receiver.node.is(Kind::Call) &&
                       workspace_.importedName(module_, receiver.node["func"]) == "builtins.super";
  if (isSuper && method.starts_with("__")) return Value::own();
  const std::string owner = dottedText(receiver.node);
  const std::string shown = owner.empty() ? method : owner + "." + method;
  const TypeRef receiverType = typeOf(receiver.node);
  for (TypeRef type : receiverType->members()) {
    if (type->is(TypeKind::None, TypeKind::Never, TypeKind::Class)) continue;
    const Class* cls = type->cls;
    if (cls && isProjectClass(*cls)) {
      // It is a field that holds a function, or else inherited from a library.
      const Symbol* member = workspace_.findMember(*cls, method);
      if (member ? hasBodies(member->module()) : !cls->hasUnknownBase) continue;
      cls = member ? member->scope->cls : nullptr;
    }
    applyLibrary(effectOfMethod(cls ? cls->fullName : "", method), receiver, call, shown);
  }

  if (method == "copy") return copyOf(receiver.value, receiver.node);
  if (method == "values") return receiver.value.shallowCopy();
  if (method == "items") return receiver.value.shallowCopy().held();
  if (receiverType->isOf("numpy.ndarray"))
    return isAmong(method, "view transpose swapaxes") ? receiver.value : Value::own();
  if (!isAmong(method, "get setdefault pop popleft peek last front back")) return Value::own();
  Value item = receiver.value.item();
  if (call.positional.size() == 2) item.join(call.positional[1].value);
  return item;
}

Value EffectWalker::callLibrary(const Call& call, const std::string& name) {
  const std::string written = dottedText(withoutTypeArguments(call.node["func"]));
  const std::vector<Operand>& arguments = call.positional;
  LibraryEffect effect = effectOfFunction(name);
  const bool makesGenerator =
      isAmong(name, "random.Random numpy.random.default_rng numpy.random.RandomState");
  if (makesGenerator && call.values.empty()) effect = {LibraryEffect::Kind::Outside, "takes a random seed"};
  const size_t subject = effect.kind == LibraryEffect::Kind::ChangesSecond ? 1 : 0;
  if (const Node file = name == "builtins.print" ? keywordOf(call.node, "file") : Node();
      file && typeOf(file)->cls && typeOf(file)->cls->name == "StringIO") {
    applyLibrary({LibraryEffect::Kind::Changes}, {call.values.at(file), file}, call, written);
  } else {
    applyLibrary(effect, subject < arguments.size() ? arguments[subject] : Operand(), call, written);
  }
  if (const Node out = name.starts_with("numpy.") ? keywordOf(call.node, "out") : Node())
    addForRoots({Effect::Kind::Changes}, call.values.at(out), call.node.span());

  if (const Nodes parameters = syntax::parametersOf(function_.node); name == "builtins.super") {
    const Symbol* self = parameters.empty() ? nullptr : variableOf(function_, parameters[0]);
    return self ? read(*self) : Value::own();
  }
  if (arguments.empty())
    return isAmong(name, "builtins.list builtins.set collections.deque") ? Value::emptyContainer()
                                                                         : Value::own();
  if (isAmong(name, "typing.cast hasten.check hasten.assume")) return arguments.back().value;
  const Operand& first = arguments[0];
  if (isAmong(
          name,
          "builtins.list builtins.tuple builtins.sorted builtins.reversed builtins.iter collections.deque"))
    return first.value.shallowCopy();
  if (name == "builtins.enumerate") return first.value.shallowCopy().held();
  if (name == "copy.copy" || (name == "builtins.dict" && typeOf(first.node)->isOf("builtins.dict")))
    return copyOf(first.value, first.node);
  if (isAmong(name, "builtins.next builtins.getattr heapq.heappop")) return first.value.item();
  return isAmong(name, "builtins.memoryview hasten.native.offset") ? first.value : Value::own();
}

void EffectWalker::applyLibrary(LibraryEffect effect, const Operand& subject, const Call& call,
                                const std::string& shown) {
  const Span span = call.node.span();
  const Operand last = call.positional.empty() ? Operand() : call.positional.back();
  switch (effect.kind) {
  case LibraryEffect::Kind::None: return;
  case LibraryEffect::Kind::Unknown: return add(unknownCall(shown), span);
  case LibraryEffect::Kind::Outside:
    return add({.action = std::string(effect.action) + (shown.empty() ? "" : " with " + inQuotes(shown))},
               span);
  case LibraryEffect::Kind::Changes:
  case LibraryEffect::Kind::ChangesSecond: return store(subject, {}, span, {});
  case LibraryEffect::Kind::Inserts: return store(subject, last.value, span, {});
  case LibraryEffect::Kind::Extends: return store(subject, last.value.everyItem(), span, {});
  }
}

void EffectWalker::mention(Node argument) {
  if (!argument.is(Kind::Name, Kind::Attribute) ||
      !typeOf(argument)->is(TypeKind::Function, TypeKind::Overloads))
    return;
  const Function* function = functionOf(workspace_.symbolOf(module_, argument));
  if (function && hasBodies(*function->scope->module)) {
    apply(*function, {}, argument.span());
  } else if (const LibraryEffect effect = effectOfFunction(workspace_.importedName(module_, argument));
             effect.kind == LibraryEffect::Kind::Outside) {
    applyLibrary(effect, {}, {.node = argument}, dottedText(argument));
  }
}

std::optional<Value> EffectWalker::callImplicitly(Node node, const std::vector<Operand>& operands) {
  std::vector<const Function*> callees;
  Span span;
  if (node.is(Kind::Attribute)) {
    span = node.span();
    const Symbol* member = workspace_.symbolOf(module_, node);
    const Declaration* first = member ? &member->declarations.front() : nullptr;
    if (first && first->kind == Declaration::Kind::Function && hasBodies(member->module()) &&
        decoratorNamed(workspace_, member->module(), first->node, "builtins.property"))
      if (const Scope* body = member->module().openedBy(first->node)) callees.push_back(body->function);
  } else if (node.is(Kind::Other)) {
    // It is an item of a `with`.
    span = operands[0].node.span();
    const Class* cls = typeOf(operands[0].node)->cls;
    for (const char* name : {"__enter__", "__exit__"}) {
      const Function* method = cls ? functionOf(workspace_.findMember(*cls, name)) : nullptr;
      if (method && hasBodies(*method->scope->module)) callees.push_back(method);
    }
  } else {
    span = node.span();
    for (const Target& target : targetsOfCall(workspace_, module_, node)) callees.push_back(target.function);
  }

  std::optional<Value> result;
  for (const Function* callee : callees) {
    const Nodes parameters = syntax::parametersOf(callee->node);
    const bool isReflected =
        operands.size() == 2 && callee->name.starts_with("__r") && callee->name != "__rshift__";
    Bindings bindings;
    for (size_t i = 0; i < std::min(operands.size(), parameters.size()); ++i)
      bindings[variableOf(*callee, parameters[i])] = operands[isReflected ? 1 - i : i];
    if (!result) result.emplace();
    result->join(apply(*callee, bindings, span));
  }
  return result;
}

Value EffectWalker::apply(const Function& callee, const Bindings& bindings, Span span,
                          const Symbol* constructed) {
  const Summary& summary = effects_.visit(callee);
  const auto here = [&](Root root) { return substitute(root, callee, bindings); };
  Value instance = Value::own();
  for (const Effect& effect : summary.effects) {
    switch (effect.kind) {
    case Effect::Kind::Outside:
    case Effect::Kind::Unknown: add(effect, span); break;
    case Effect::Kind::Rebinds:
      if (!isLocal(*effect.root.symbol)) add(effect, span);
      break;
    case Effect::Kind::Changes: addForRoots(effect, here(effect.root), span); break;
    case Effect::Kind::Keeps:
      if (!effect.holder.symbol) {
        addForParameters(effect, here(effect.root), span);
      } else if (effect.holder.symbol == constructed) {
        instance.insert(1 + effect.holder.depth, here(effect.root));
      } else {
        const auto bound = bindings.find(effect.holder.symbol);
        const Node path = bound != bindings.end() && effect.holder.depth == 0 ? bound->second.node : Node();
        store({here(effect.holder), path}, here(effect.root), span, effect);
      }
      break;
    case Effect::Kind::Returns:
    case Effect::Kind::Lends:
    case Effect::Kind::Gives: break;
    }
  }
  if (constructed) return instance;

  // Which of several results a call gives often depends on its arguments, as with `copy=True`.
  const Value& returned = summary.result;
  if (returned.levels[0].mayBeOwn && !returned.roots().empty()) return Value::own();
  Value result;
  for (int depth = 0; depth < Value::kLevels; ++depth) {
    result.levels[depth].mayBeOwn |= returned.levels[depth].mayBeOwn;
    for (const Root root : returned.levels[depth].roots) result.insert(depth, here(root));
  }
  return result;
}

Value EffectWalker::substitute(Root root, const Function& callee, const Bindings& bindings) const {
  const auto bound = bindings.find(root.symbol);
  Value value = bound != bindings.end()              ? bound->second.value
                : root.symbol->scope == callee.scope ? Value::own()
                                                     : read(*root.symbol);
  for (int depth = 0; depth < root.depth; ++depth) value = value.item();
  return value;
}

} // namespace hasten::check::contracts
