// Calls, and the few functions that no signature can describe.
#include "check/inference/walker.h"

#include "check/inference/binder.h"

#include <algorithm>

namespace hasten::check::inference {

TypeRef Walker::superAttribute(Node node) {
  const Node maker = node["value"];
  if (!maker.is(Kind::Call) || !maker["func"].is(Kind::Name) || maker["func"].name("id") != "super")
    return nullptr;
  evaluate(maker["func"]);
  const Nodes arguments = maker.list("args");
  for (Node argument : arguments) evaluate(argument);
  const Function* method = host_.function;
  if (!method || !method->owner || (!arguments.empty() && lastName(arguments[0]) != method->owner->name))
    return types_.unknown;
  const Class& cls = *method->owner;
  const std::string name = node.name("attr");
  TypeRef instance = types_.ownInstance(cls);
  const bool isOnClass = method->role == Function::Role::Class || method->role == Function::Role::Static;
  const Member member = isOnClass ? types_.classMember(types_.classOf(instance), name, &cls)
                                  : types_.instanceMember(instance, instance, name, &cls);
  if (isRecording()) facts_.symbols[node] = member.symbol;
  // In a mixin the next class is one that only a subclass knows, and a dataclass's methods are not in its
  // source.
  const Class* home = member.symbol ? member.symbol->scope->cls : nullptr;
  const bool isGenerated =
      name == "__init__" && std::any_of(cls.ancestors.begin() + 1, cls.ancestors.end(), [](TypeRef each) {
        return each->cls->isDataclass || each->cls->isOpen;
      });
  if (name == "__new__") return types_.anyFunction(types_.unknown);
  return !member.type || isGenerated || (home && home->fullName == "builtins.object") ? types_.unknown
                                                                                      : member.type;
}

TypeRef Walker::typedFunction(Node subscript, TypeRef function) {
  if (!function->cls || function->cls->scope->module->name != "hasten.vocabulary.typed_functions")
    return nullptr;
  TypeRef type = types_.insideClass(checkAnnotation(subscript["slice"], *scope_), *scope_);
  const Symbol* symbol = types_.resolve(*scope_, subscript["value"]).symbol;
  if (!symbol || &symbol->module() != function->cls->scope->module) return types_.unknown;
  // What `buffer[T]` makes, and what is read as a `Buffer[T]`, is an array.
  if (symbol->name == "buffer") return types_.anyFunction(types_.named("array.array", {type}));
  if (type->marker("Elements") && isOneOf(symbol->name, "input scan"))
    type = types_.named("array.array", type->arguments);
  return types_.anyFunction(type);
}

Arguments Walker::argumentsOf(Node call, TypeRef callee) {
  Arguments arguments;
  TypeRef signature = callee->is(TypeKind::Class) ? types_.constructorOf(callee) : callee;
  const auto add = [&](Node value, Argument::Kind kind, std::string name) {
    // Only a display has a use for the parameter's type.
    TypeRef expected = nullptr;
    if (signature->is(TypeKind::Function) && signature->typeParameters.empty() &&
        !(signature->receiver && signature->receiver->isLoose)) {
      const std::vector<Parameter>& parameters = signature->parameters;
      const size_t position = kind == Argument::Kind::Keyword
                                  ? std::ranges::find(parameters, name, &Parameter::name) - parameters.begin()
                                  : arguments.list.size();
      const bool isPlain = std::ranges::none_of(
          arguments.list, [](const Argument& each) { return each.kind == Argument::Kind::Items; });
      if (isPlain && position < parameters.size() &&
          (kind == Argument::Kind::Keyword ? parameters[position].kind == Parameter::Kind::Plain ||
                                                 parameters[position].kind == Parameter::Kind::KeywordOnly
                                           : parameters[position].isPositional()))
        expected = parameters[position].type;
    }
    arguments.list.push_back(
        {value.is(Kind::Lambda) ? nullptr : evaluate(value, expected), value, kind, std::move(name)});
  };
  for (Node value : call.list("args")) {
    if (!value.is(Kind::Starred)) {
      add(value, Argument::Kind::Positional, "");
      continue;
    }
    TypeRef spread = evaluate(value["value"]);
    if (TypeRef fixed = types_.asTuple(spread); fixed && !fixed->arguments.empty())
      for (TypeRef item : fixed->arguments) arguments.list.push_back({item, value["value"]});
    else
      arguments.list.push_back({iterate(value["value"], spread), value["value"], Argument::Kind::Items});
  }
  for (Node keyword : call.list("keywords")) {
    if (std::string name = keyword.name("arg"); !name.empty()) {
      add(keyword["value"], Argument::Kind::Keyword, std::move(name));
      continue;
    }
    TypeRef mapping = types_.asAncestor(evaluate(keyword["value"]), types_.findClass("typing.Mapping"));
    const bool isKnown = mapping && mapping->argument(1) && !mapping->argument(1)->isOf("builtins.object");
    arguments.list.push_back(
        {isKnown ? mapping->argument(1) : types_.unknown, keyword["value"], Argument::Kind::Entries});
  }
  arguments.inferLambda = [this](Node node, TypeRef expected) {
    ++quiet_;
    TypeRef type = evaluate(node, expected);
    --quiet_;
    return type;
  };
  return arguments;
}

TypeRef Walker::specialCall(Node node, TypeRef callee, TypeRef receiver, const Arguments& arguments) {
  const std::vector<Argument>& list = arguments.list;
  const bool arePlain = std::ranges::all_of(
      list, [](const Argument& each) { return each.kind == Argument::Kind::Positional && each.type; });
  const std::string name = lastName(node["func"]);
  if (callee->is(TypeKind::Class) && callee->arguments[0]->cls) {
    const std::string& cls = callee->arguments[0]->cls->fullName;
    if (cls == "builtins.type") {
      return list.size() == 1 && arePlain ? types_.runtimeClassOf(list[0].type) : types_.unknown;
    }
    if (isOneOf(cls,
                "builtins.super builtins.property builtins.staticmethod builtins.classmethod enum.auto") ||
        !Analyzer::typingName(callee->arguments[0]->cls->symbol).empty())
      return types_.unknown;
    if (list.empty() && callee->isBare &&
        isOneOf(cls, "builtins.list builtins.set builtins.dict collections.deque collections.OrderedDict"))
      return container(cls, std::vector<Types>(callee->arguments[0]->arguments.size()));
  }
  const Function* function =
      callee->is(TypeKind::Function, TypeKind::Overloads) ? signaturesIn(callee)[0]->function : nullptr;
  if (function && function->scope->module->isStub && function->symbol) {
    const std::string_view typing = Analyzer::typingName(function->symbol);
    if (typing == "cast" && !list.empty())
      return types_.insideClass(types_.annotation(list[0].node, {scope_}), *scope_);
    if (typing == "assert_never" && list.size() == 1 && arePlain) {
      // Only a closed set of values is sure to have been narrowed as the programmer expects.
      const Types left = list[0].type->members();
      if (std::ranges::all_of(left, [](TypeRef each) { return each->is(TypeKind::Literal); })) return nullptr;
      flow_.weaken(Flow::State::Ended);
      return types_.never;
    }
    if (function->name == "getattr" && !function->owner) return types_.any;
    if (isOneOf(function->name, "namedtuple make_dataclass isinstance issubclass") && !function->owner &&
        list.size() >= 2)
      return function->name.starts_with("is") ? types_.named("builtins.bool") : types_.unknown;
  }
  if (receiver && receiver->cls && receiver->cls->isTypedDict && function && function->owner) {
    if (!isOneOf(name, "get pop setdefault"))
      return name == "copy" ? receiver : isOneOf(name, "keys items values") ? nullptr : types_.unknown;
    if (list.empty() || !arePlain) return types_.unknown;
    TypeRef item = typedDictItem(list[0].node, receiver, list[0].type, false);
    if (list.size() > 1)
      return types_.isAssignable(list[1].type, item) ? item : types_.unite({item, list[1].type}, true);
    return name == "get" ? types_.unite({item, types_.none}) : item;
  }
  if (receiver && name == "get" && receiver->is(TypeKind::Union) &&
      std::ranges::any_of(receiver->arguments,
                          [](TypeRef each) { return each->cls && each->cls->isTypedDict; }))
    return types_.unknown;
  return nullptr;
}

TypeRef Walker::call(Node node) {
  const Node function = node["func"];
  TypeRef callee = evaluate(function);
  TypeRef receiver = function.is(Kind::Attribute) ? recorded(function["value"]) : nullptr;
  if (hasNone(callee) && !callee->isLoose) reportNone(function, callee, "cannot be called");
  if (hasNone(callee)) callee = callee->is(TypeKind::None) ? types_.unknown : types_.withoutNone(callee);
  const Arguments arguments = argumentsOf(node, callee);
  const bool isLooseReceiver = receiver && receiver->isLoose && !receiver->arguments.empty();
  if (isLooseReceiver && isOneOf(function.name("attr"), kFillingMethods))
    noteFillingCall(function, receiver, arguments.list);

  TypeRef special = specialCall(node, callee, receiver, arguments);
  const bool recurs = provisionalResult_ && callee->is(TypeKind::Function) &&
                      callee->function == host_.function && !callee->result;
  if (recurs) {
    hasRecurred_ = true;
    const bool isPlain = !host_.function->isAsync && !provisionalResult_->hasVariables;
    special = isPlain ? provisionalResult_ : types_.unknown;
  }
  CallResult result = types_.call(callee, arguments);
  if (special && !recurs) result.problem.reset();
  // A class that is passed around may be a subclass, with parameters of its own.
  if (result.problem && callee->is(TypeKind::Class) &&
      !types_.classOfSymbol(types_.resolve(*scope_, function).symbol) &&
      result.problem->kind != CallProblem::Kind::Mismatch)
    result.problem.reset();
  for (const Argument& argument : arguments.list) {
    if (argument.type) continue;
    const auto expected = std::ranges::find(result.lambdas, argument.node, &std::pair<Node, TypeRef>::first);
    evaluate(argument.node, expected == result.lambdas.end() || result.problem ? nullptr : expected->second);
  }
  const bool isAboutTypes = result.problem && (result.problem->kind == CallProblem::Kind::Mismatch ||
                                               result.problem->kind == CallProblem::Kind::NoOverload);
  // Looking for a value of another type only finds nothing.
  const bool isSearch = receiver && receiver->cls && receiver->cls->scope->module->isStub &&
                        !receiver->arguments.empty() &&
                        isOneOf(function.name("attr"), "get discard count pop");
  if (result.problem &&
      !(isAboutTypes && (isLooseReceiver || (isSearch && !receiver->isOf("builtins.list")))))
    reportCall(node, *result.problem, arguments);
  if (result.problem && isAboutTypes && isLooseReceiver) result.type = types_.unknown;

  if (isRecording()) {
    for (Node keyword : node.list("keywords"))
      for (const Callee& each : result.callees)
        for (const Callee::Binding& binding : each.bindings)
          if (binding.argument == keyword["value"] && binding.parameter.name == keyword.name("arg") &&
              (each.function || each.constructed))
            facts_.symbols[keyword] = each.function
                                          ? each.function->scope->find(binding.parameter.name)
                                          : Analyzer::findMember(*each.constructed, binding.parameter.name);
    facts_.callees[node] = std::move(result.callees);
  }
  if (special) return special;
  if (result.neverReturns) flow_.weaken(Flow::State::Ended);
  if (callee->is(TypeKind::Class) && result.type->isOf("collections.defaultdict") && callee->isBare &&
      arguments.list.size() <= 1) {
    Type empty = *result.type;
    empty.isEmpty = true;
    return types_.intern(std::move(empty));
  }
  return result.type;
}

} // namespace hasten::check::inference
