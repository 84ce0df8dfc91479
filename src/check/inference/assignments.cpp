// Assignments, and what containers learn from the statements that fill them.
#include "check/inference/walker.h"

#include <algorithm>

namespace hasten::check::inference {

TypeRef Walker::expectedBy(Node target) {
  if (target.is(Kind::Name)) {
    const auto bound = module_.bound.find(target);
    return bound == module_.bound.end() ? nullptr : types_.declaredType(*bound->second);
  }
  if (!target.is(Kind::Attribute) || !target["value"].is(Kind::Name)) return nullptr;
  ++quiet_;
  TypeRef receiver = evaluate(target["value"]);
  --quiet_;
  return types_.storedType(receiver, target.name("attr"));
}

void Walker::assignment(Node node) {
  const Node value = node["value"];
  const Nodes targets = syntax::targetsOf(node);
  if (node.is(Kind::AnnAssign)) {
    checkAnnotation(node["annotation"], *scope_);
    if (types_.qualifierOf(node["annotation"], *scope_) == "TypeAlias") {
      checkAnnotation(value, *scope_);
      return bindDefinition(targets[0]);
    }
    if (!value) {
      if (TypeRef declared = expectedBy(targets[0]); declared && isRecording())
        facts_.types[targets[0]] = declared;
      // Whoever declares a global without a value has some other way to set it.
      if (!scope_->function) bindDefinition(targets[0]);
      return;
    }
  }
  TypeRef type = evaluate(value, expectedBy(targets[0]));
  // The value of a field describes it, and need not be of its type.
  if (scope_->cls && node.is(Kind::AnnAssign) && value.is(Kind::Call) &&
      (scope_->cls->isOpen || scope_->cls->hasUnknownBase || lastName(value) == "field"))
    type = types_.unknown;
  for (Node target : targets) assign(target, type, value);
}

void Walker::augmentedAssignment(Node node) {
  const Node target = node["target"];
  TypeRef before = evaluate(target);
  TypeRef operand = evaluate(node["value"], before);
  if (node["op"].is(Kind::Add) && before->isOf("builtins.list") && before->isLoose)
    noteContents(target, before, {types_.itemsOfAny(operand)});
  assign(target, applyOperator(node, node["op"].kind(), {before, target}, {operand, node["value"]}), node);
}

void Walker::assign(Node target, TypeRef type, Node value) {
  const Analyzer::Nesting nesting(types_.depth);
  isLost_ |= nesting.exceeds();
  if (isLost_) return;
  if (isRecording()) facts_.types[target] = type;
  if (target.is(Kind::Name)) {
    if (const auto bound = module_.bound.find(target); bound != module_.bound.end())
      assignVariable(*bound->second, target, type, value);
  } else if (target.is(Kind::Attribute)) {
    assignAttribute(target, type, value);
  } else if (target.is(Kind::Subscript)) {
    assignItem(target, type, value);
  } else if (target.is(Kind::Tuple, Kind::List)) {
    unpack(target, type, value);
  }
}

TypeRef Walker::narrowedByAssignment(TypeRef declared, TypeRef type) {
  if (declared->isDynamic()) return declared;
  if (type->isDynamic()) return declared->is(TypeKind::Union) ? type : declared;
  const Types choices = declared->members();
  return types_.map(type, [&](TypeRef each) -> TypeRef {
    const auto accepts = [&](TypeRef choice) { return types_.isAssignable(each, choice); };
    auto choice = std::ranges::find_if(
        choices, [&](TypeRef one) { return one->cls && one->cls == each->cls && accepts(one); });
    if (choice == choices.end()) choice = std::ranges::find_if(choices, accepts);
    if (choice == choices.end()) return types_.isAssignable(each, declared) ? each : nullptr;
    if (each->isDynamic() || ((*choice)->is(TypeKind::Literal) && each->is(TypeKind::Instance)))
      return each->isDynamic() ? each : types_.withoutNone(declared);
    const bool isSubclass = each->cls && (*choice)->is(TypeKind::Instance) && each->cls != (*choice)->cls &&
                            (each->cls->derivesFrom(*(*choice)->cls) || (*choice)->cls->isProtocol);
    if (!isSubclass || (*choice)->cls->isTypedDict)
      return each->is(TypeKind::Class, TypeKind::Variable) && !each->hasUnknown ? each : *choice;
    const bool isVague = each->is(TypeKind::Instance) && each->cls->derivesFrom(*(*choice)->cls) &&
                         (each->isLoose || each->hasUnknown);
    return isVague ? types_.loosen(types_.asSubclass(*choice, *each->cls)) : types_.widen(each);
  });
}

void Walker::assignVariable(const Symbol& symbol, Node target, TypeRef type, Node value) {
  TypeRef held = nullptr;
  TypeRef declared = types_.declaredType(symbol);
  if (declared && symbol.scope->cls) declared = types_.insideClass(declared, *symbol.scope);
  const auto annotated = std::ranges::find_if(symbol.declarations,
                                              [](const Declaration& each) { return bool(each.annotation); });
  if (declared && types_.isAssignable(type, declared)) {
    held = type->is(TypeKind::Never) ? type : narrowedByAssignment(declared, type);
    // Any call may set it.
    if (symbol.isShared && held->is(TypeKind::None)) held = types_.loosen(declared);
  } else if (declared && annotated != symbol.declarations.end()) {
    // `x: T = None` in a class is a placeholder, and `args = list(args)` a habit.
    const bool isHabit = (scope_->cls && type->is(TypeKind::None)) ||
                         (annotated->kind == Declaration::Kind::Parameter && annotated->node != target &&
                          std::ranges::any_of(types_.signatureOf(*symbol.scope->function)->parameters,
                                              [&](const Parameter& each) {
                                                return each.node == annotated->node && each.collects();
                                              }));
    if (!isHabit)
      reportMismatch(Code::TypeMismatch, value ? value : target, type, declared,
                     backquoted(symbol.name) + " is declared as",
                     annotated->node == target ? Node() : annotated->annotation, &module_);
    held = types_.unknown;
  } else {
    // A string may go on to choose an overload. Other literals would only make loops take longer to settle.
    const bool isText = type->isOf("builtins.str") || type->isOf("builtins.bytes");
    held = types_.withContents(isText ? type : types_.widen(type), symbol);
    if (symbol.isShared && held->is(TypeKind::None)) held = types_.unknown;
    if (isRecording() && held->isLoose && !held->arguments.empty()) facts_.types[target] = held;
  }
  if (!isAlone_) symbol.assigned[target] = type;
  if (annotated != symbol.declarations.end() && annotated->value && annotated->node != target &&
      types_.qualifierOf(annotated->annotation, *annotated->scope) == "Final" &&
      !statement_.is(Kind::AnnAssign))
    report(Code::ReadOnly, target.span(),
           backquoted(symbol.name) + " is declared `Final`, so it cannot be assigned again",
           "use another name, or remove `Final`");
  const Reference* reference = types_.references.of(symbol);
  flow_.forget(reference);
  flow_.narrow(reference, held);
}

void Walker::checkWritable(Node target, TypeRef receiver) {
  const std::string name = target.name("attr");
  const Class* cls = receiver->is(TypeKind::Instance) ? receiver->cls : nullptr;
  const Symbol* symbol =
      cls && !cls->isOpen && !cls->hasUnknownBase ? Analyzer::findMember(*cls, name) : nullptr;
  if (!symbol || symbol->isInstanceAttribute || symbol->module().isStub || (caught_ & CatchesAttribute))
    return;
  const Class& owner = *symbol->scope->cls;
  const Declaration& first = symbol->declarations[0];
  const std::string full = backquoted(cls->name + "." + name);
  if (first.annotation && owner.isNamedTuple) {
    report(Code::ReadOnly, target.span(), full + " is a field of a named tuple, so it cannot be assigned",
           "make a changed copy with " + backquoted("_replace(" + name + "=...)"));
  } else if (first.annotation && owner.isFrozen) {
    report(Code::ReadOnly, target.span(),
           full + " is a field of a frozen dataclass, so it cannot be assigned",
           "make a changed copy with " + backquoted("dataclasses.replace(value, " + name + "=...)"));
  } else if (first.kind == Declaration::Kind::Function &&
             std::ranges::count(symbol->declarations, Declaration::Kind::Function, &Declaration::kind) == 1) {
    const Nodes decorators = first.node.list("decorator_list");
    if (decorators.size() == 1 && types_.importedName(*first.scope, decorators[0]) == "builtins.property")
      report(Code::ReadOnly, target.span(), full + " is a property without a setter",
             "define one with " + backquoted("@" + name + ".setter"));
  }
}

void Walker::assignAttribute(Node target, TypeRef type, Node value) {
  const Node owner = target["value"];
  const std::string name = target.name("attr");
  TypeRef receiver = evaluate(owner);
  if (hasNone(receiver) && !receiver->isLoose)
    reportNone(owner, receiver, "has no attribute " + backquoted(name));
  if (const auto bound = module_.bound.find(target); bound != module_.bound.end() && !isAlone_)
    bound->second->assigned[target] = type;
  TypeRef held = types_.map(types_.withoutNone(receiver), [&](TypeRef each) -> TypeRef {
    TypeRef instance = each->is(TypeKind::Module)
                           ? nullptr
                           : types_.asInstance(each->is(TypeKind::Class) ? each->arguments[0] : each);
    const Symbol* symbol = instance       ? Analyzer::findMember(*instance->cls, name)
                           : each->module ? types_.moduleMember(*each->module, name).symbol
                                          : nullptr;
    if (symbol && isRecording()) facts_.symbols[target] = symbol;
    if (!receiver->isLoose) checkWritable(target, each);
    if (TypeRef declared = types_.storedType(each, name)) {
      if (types_.isAssignable(type, declared)) return narrowedByAssignment(declared, type);
      const auto annotated = std::ranges::find_if(
          symbol->declarations, [](const Declaration& one) { return bool(one.annotation); });
      if (annotated == symbol->declarations.end()) return types_.widen(type);
      if (!receiver->isLoose)
        reportMismatch(Code::TypeMismatch, value ? value : target, type, declared,
                       backquoted(spell(target).empty() ? name : spell(target)) + " is declared as",
                       annotated->node == target ? Node() : annotated->annotation, &symbol->module());
      return types_.unknown;
    }
    if (each->isDynamic()) return types_.unknown;
    if (!symbol || symbol->isInstanceAttribute)
      return symbol ? types_.withContents(types_.widen(type), *symbol) : types_.widen(type);
    // A property or another descriptor may give back something else than it was given.
    TypeRef read = types_.member(each, name).type;
    return read && types_.isAssignable(type, read) ? narrowedByAssignment(read, type)
           : types_.declaredType(*symbol) && read  ? read
                                                   : types_.unknown;
  });
  if (const Reference* reference = referenceOf(target)) {
    flow_.forget(reference);
    // Any call may set it, and unlike a test an assignment of None gives no hint that the programmer relies
    // on it.
    flow_.narrow(reference, held->is(TypeKind::None) ? types_.unknown : held);
  }
}

void Walker::assignItem(Node target, TypeRef type, Node value) {
  const Node owner = target["value"];
  const Node key = target["slice"];
  TypeRef receiver = evaluate(owner);
  TypeRef index = evaluate(key);
  if (receiver->isLoose && !key.is(Kind::Slice))
    noteContents(owner, receiver, receiver->arguments.size() == 2 ? Types{index, type} : Types{type});
  std::vector<Callee> callees;
  forEachMember(owner, receiver, "assigned to by index", [&](TypeRef each) -> TypeRef {
    if (each->cls && each->cls->isTypedDict) {
      TypeRef wanted = typedDictItem(key, each, index, receiver == each);
      if (!types_.isAssignable(type, wanted))
        reportMismatch(Code::TypeMismatch, value ? value : target, type, wanted,
                       "this key of " + backquoted(each->cls->name) + " holds");
      return each;
    }
    CallResult result = types_.callSpecial(each, "__setitem__", {{index, key}, {type, value}});
    std::ranges::move(result.callees, std::back_inserter(callees));
    if (!result.problem || each->isLoose || receiver->isLoose) return result.type;
    const CallResult reading = types_.callSpecial(each, "__getitem__", {{index, key}});
    const std::string whose =
        spell(owner).empty() ? "this " + backquoted(describe(each)) : backquoted(spell(owner));
    if (result.problem->kind == CallProblem::Kind::Mismatch && result.problem->argument == 0)
      reportMismatch(Code::TypeMismatch, key, index, result.problem->parameters[0].type,
                     whose + " is indexed by");
    else if (result.problem->kind == CallProblem::Kind::Mismatch || (reading.type && !reading.problem))
      reportMismatch(Code::TypeMismatch, value ? value : target, type,
                     result.problem->parameters.empty() ? reading.type : result.problem->parameters[0].type,
                     whose + " holds");
    else
      report(Code::UnsupportedOperation, key.span(),
             backquoted(describe(each)) + " cannot be indexed by " + backquoted(describe(index)));
    return result.type;
  });
  if (isRecording()) facts_.callees[target] = std::move(callees);
  if (const Reference* reference = referenceOf(target)) {
    flow_.forget(reference);
    TypeRef item = receiver->is(TypeKind::Instance) && receiver->cls->isTypedDict
                       ? typedDictItem(key, receiver, index, false)
                   : receiver->cls && isOneOf(receiver->cls->fullName,
                                              "builtins.list builtins.dict collections.defaultdict")
                       ? receiver->arguments.back()
                       : nullptr;
    if (item && item->is(TypeKind::Union) && types_.isAssignable(type, item) && !hasNone(type))
      flow_.narrow(reference, narrowedByAssignment(item, type));
  }
}

void Walker::unpack(Node target, TypeRef type, Node value) {
  const Nodes items = target.list("elts");
  const size_t star = std::ranges::find(items, Kind::Starred, &Node::kind) - items.begin();
  const bool hasStar = star < items.size();
  std::vector<Types> columns(items.size());
  TypeRef misfit = nullptr;
  forEachMember(value ? value : target, type, "unpacked", [&](TypeRef each) -> TypeRef {
    TypeRef fixed = types_.asTuple(each);
    if (!fixed) {
      TypeRef item = types_.itemType(each);
      for (size_t i = 0; item && i < items.size(); ++i) columns[i].push_back(types_.loosen(item));
      return item;
    }
    const Types& have = fixed->arguments;
    if (hasStar ? have.size() + 1 < items.size() : have.size() != items.size()) return misfit = fixed;
    for (size_t i = 0; i < items.size(); ++i) {
      const size_t fromEnd = have.size() + i - items.size();
      if (i != star)
        columns[i].push_back(have[i < star ? i : fromEnd]);
      else
        columns[i].insert(columns[i].end(), have.begin() + i, have.begin() + (fromEnd + 1));
    }
    return each;
  });
  if (misfit && !type->is(TypeKind::Union))
    report(Code::UnsupportedOperation, target.span(),
           backquoted(describe(type)) + " has " + std::to_string(misfit->arguments.size()) +
               (misfit->arguments.size() == 1 ? " item" : " items") + ", but " +
               (hasStar ? "at least " : "") + std::to_string(items.size() - hasStar) + " are unpacked here",
           misfit->arguments.size() > items.size() ? "add `*_` to take the rest" : "");
  const Nodes values =
      value.is(Kind::Tuple) && !syntax::hasStarred(value.list("elts")) ? value.list("elts") : Nodes();
  for (size_t i = 0; i < items.size(); ++i) {
    if (i == star)
      assign(items[i]["value"], container("builtins.list", {columns[i]}));
    else
      assign(items[i],
             columns[i].empty() ? types_.unknown : types_.unite(columns[i], type->is(TypeKind::Union)),
             values.size() == items.size() && !hasStar ? values[i] : Node());
  }
}

void Walker::remove(Node target) {
  if (target.is(Kind::Tuple, Kind::List)) {
    for (Node item : target.list("elts")) remove(item);
    return;
  }
  if (target.is(Kind::Name)) {
    evaluate(target);
  } else if (target.is(Kind::Subscript)) {
    TypeRef receiver = evaluate(target["value"]);
    TypeRef index = evaluate(target["slice"]);
    forEachMember(target["value"], receiver, "deleted from",
                  [&](TypeRef each) { return types_.callSpecial(each, "__delitem__", {{index}}).type; });
  } else {
    evaluate(target["value"]);
  }
  const Reference* reference = referenceOf(target);
  // A deleted global may be a builtin again, or be set by a function.
  if (reference && (reference->base || reference->symbol->scope->function)) flow_.forget(reference);
}

void Walker::noteContents(Node container, TypeRef type, const Types& contents) {
  const auto found = isRecording() ? facts_.symbols.find(container) : facts_.symbols.end();
  if (found == facts_.symbols.end() || !found->second || !type->is(TypeKind::Instance) ||
      type->arguments.size() != contents.size())
    return;
  const Symbol& symbol = *found->second;
  if (&symbol.module() != &module_ ||
      !isOneOf(type->cls->name, "list set dict deque defaultdict OrderedDict"))
    return;
  if (symbol.contents.size() != contents.size()) symbol.contents.assign(contents.size(), types_.never);
  for (size_t i = 0; i < contents.size(); ++i) {
    TypeRef wider = types_.unite({symbol.contents[i], types_.widen(contents[i])}, true);
    // What was read from it while it was empty says nothing.
    if (wider->is(TypeKind::Unknown) && type->isEmpty && !symbol.contents[i]->is(TypeKind::Never)) continue;
    const bool isNews = wider->plain != symbol.contents[i]->plain &&
                        types_.unite({type->arguments[i], wider})->plain != type->arguments[i]->plain;
    wantsAnotherRound_ |= (isNews || (type->isEmpty && wider != symbol.contents[i])) &&
                          &hostOf(*symbol.declarations[0].scope) == &host_;
    symbol.contents[i] = wider;
  }
}

void Walker::noteFillingCall(Node callee, TypeRef receiver, const std::vector<Argument>& arguments) {
  const std::string method = callee.name("attr");
  if (arguments.empty() || std::ranges::any_of(arguments, [](const Argument& each) {
        return !each.type || each.kind != Argument::Kind::Positional;
      }))
    return;
  TypeRef last = arguments.back().type;
  if (isOneOf(method, "append appendleft add insert")) noteContents(callee["value"], receiver, {last});
  if (method == "setdefault" && arguments.size() == 2)
    noteContents(callee["value"], receiver, {arguments[0].type, last});
  if (method != "extend" && method != "update") return;
  TypeRef mapping =
      receiver->arguments.size() == 2 ? types_.asAncestor(last, types_.findClass("typing.Mapping")) : nullptr;
  noteContents(callee["value"], receiver,
               mapping                           ? mapping->arguments
               : receiver->arguments.size() == 2 ? Types(2, types_.unknown)
                                                 : Types{types_.itemsOfAny(last)});
}

} // namespace hasten::check::inference
