#include "runtime/vocabulary.h"
#include "specialize/expectations.h"
#include "specialize/interpreter.h"
#include "support/fault.h"

namespace hasten::specialize {
namespace {

using ir::Op;
using ParameterKind = Parameter::Kind;

} // namespace

// A modelled method needs no lookup, so its callable is None and the call picks the model by the receiver.
void Interpreter::getMethod(const ir::Inst& inst) {
  const Val name = operand(inst, 1);
  const std::string text = textOf(name);
  // An object that is asked for a method of str, as in `line.split()`, most likely is one.
  const bool suggestsText =
      !text.starts_with("__") && !operand(inst, 0).type.known && world_.library.model("str." + text);
  const Val owner = probe(operand(inst, 0), suggestsText ? Kinds(Kind::Str) : Kinds());
  const Val pair = split(owner, [&](const Val& receiver) {
    if (const std::optional<Val> member = moduleMember(Op::GetAttribute, receiver, name))
      return Val::ofItems({*member, none()});
    if (std::optional<Val> found = exceptionMethod(receiver, text)) return std::move(*found);
    // The models with special names are the compiler's hooks, and differ from the real methods.
    const bool modelled = !receiver.type.is(Kind::Object) && (inPrelude() || !text.starts_with("__")) &&
                          !modelKey(receiver.type, text).empty();
    const bool isItem = receiver.type.is(Kind::Tuple) && soleClassOf(receiver) && namedItem(receiver, text);
    if ((modelled && !isItem) || findsMethod(receiver, text)) return Val::ofItems({none(), receiver});
    if (receiver.type.is(Kind::Struct) || isItem) {
      // A callable of None would be taken for a method.
      const Val attribute = getAttribute(receiver, text).value();
      const Val callable = choose(
          test(attribute, Kind::None),
          [&] { return callObject(none(), none(), {}, Handover::Itself), emit_.deadEnd(), none(); },
          [&] { return refined(attribute); });
      return Val::ofItems({callable, none()});
    }
    if (program_.isStandalone && receiver.type.is(Kind::Known) &&
        receiver.type.known.what == Known::What::Builtin)
      return Val::ofItems({dispatch("__getattr__", Op::GetAttribute, {receiver, name}), none()});
    const std::vector<Val> found = objectOp(Op::GetMethod, {receiver, name}, 0, 2, Handover::Itself);
    if (receiver.type.is(Kind::None) && !text.starts_with("__")) emit_.deadEnd();
    return Val::ofItems(found);
  });
  const std::vector<Val> items = pair.items();
  frame_->values[inst.results[0]] = items[0];
  frame_->values[inst.results[1]] = items[1];
  // A module's member may be None itself, and then it has no receiver.
  if (!items[1].type.is(Kind::None)) frame_->methods[inst.results[0]] = name.type.constant;
}

Interpreter::Arguments Interpreter::argumentsOf(const ir::Inst& call) {
  const Val keywords = operand(call, 2);
  Arguments arguments{operands(call, 3), keywords.type.constant};
  if (keywords.type.is(Kind::Tuple)) {
    ir::Constant names{ir::Constant::Kind::Tuple};
    for (const Type& name : keywords.type.tuple.items()) names.items.push_back(name.constant);
    arguments.keywords = constants_.intern(names);
  }
  return arguments;
}

std::string Interpreter::builtinModelKey(const std::string& name, const Arguments& arguments) const {
  if (std::string key = dialectKey(name); !key.empty()) return key;
  if (program_.isStandalone && name == "builtins.isinstance" && arguments.values.size() == 2 &&
      arguments.values[0].type.has(Kind::Object))
    return "standalone.object.__isinstance__";
  const auto isNumpys = [&](const Val& value) { return flow_.hasForeignRecord(value.type); };
  if (std::ranges::none_of(arguments.values, isNumpys)) return name;
  const std::string key = name + ".__numpy__";
  const SourceFunctionId variant = world_.library.model(key);
  return variant && matchArguments(program_.functions[variant].parameters, arguments) ? key : name;
}

Val Interpreter::callInst(const ir::Inst& inst) {
  const Arguments arguments = argumentsOf(inst);
  const Val self = operand(inst, 1);
  const auto method = frame_->methods.find(inst.operands[0]);
  const ir::ConstantId name = method == frame_->methods.end() ? ir::ConstantId() : method->second;
  const Val result = split(operand(inst, 0), [&](const Val& callee) {
    if (name && callee.type.is(Kind::None))
      return callMethod(name, program_.isStandalone ? self : restricted(self, Kinds::all() - Kind::Object),
                        arguments);
    const Val receiver = restricted(self, {Kind::None, Kind::Object});
    const bool isFound = name && callee.type.is(Kind::Object) && !callee.type.known;
    const std::string text = isFound ? constants_[name].text : "";
    const ir::Inst& lookup = frame_->body->definitionOf(inst.operands[0]);
    const auto plainly = [&](Handover = Handover::Itself) {
      return isFound ? callFoundMethod(lookup, text, callee, receiver, arguments)
                     : call(callee, receiver, arguments);
    };
    const auto byModel = [&](const std::string& key) {
      Arguments all = arguments;
      all.values.insert(all.values.begin(), {callee, receiver});
      return callModel(key, all, plainly);
    };
    const std::string hook = "object." + text + ".__method__";
    const Val result = isFound && !inPrelude() && world_.library.model(hook) ? byModel(hook) : plainly();
    // The method's name may suggest what to test its result for.
    const std::string key = name ? "object." + constants_[name].text + ".__returned__" : "";
    return result.type.is(Kind::Object) && world_.library.model(key) ? callHook(key, result) : result;
  });
  // A callable that the prelude was given is the user's, and so is its result.
  const Op source = frame_->body->definitionOf(inst.operands[0]).op;
  return inPrelude() && source != Op::LoadGlobal && source != Op::GetMethod ? published(result) : result;
}

Val Interpreter::call(const Val& callee, const Val& self, const Arguments& arguments) {
  if (callee.type.is(Kind::Known)) return callKnown(callee, arguments);
  if (callee.type.is(Kind::Closure))
    return byClass(callee, [&](SourceFunctionId function) {
      std::optional<Val> result = callClosure(refined(callee), function, arguments);
      return result ? std::move(*result) : callObject(callee, none(), arguments, Handover::Itself);
    });
  if (callee.type.is(Kind::Struct) && definesMethod(callee, "__call__") == true)
    return callClassMethod(callee, "__call__", arguments);
  if (callee.type.has(kLibraryStructs | Kind::Record)) {
    if (std::optional<Val> result = callBound(callee, arguments)) return std::move(*result);
    Arguments all = arguments;
    all.values.insert(all.values.begin(), callee);
    return callModel(modelKey(callee.type, "__call__"), all,
                     [&](Handover how) { return callObject(callee, none(), arguments, how); });
  }
  if (callee.type.known && self.type.is(Kind::None)) return callGuess(callee, arguments);
  noteCallOut();
  const Val result = callObject(callee, self, arguments, Handover::Itself);
  if (callee.type.is(Kind::None)) emit_.deadEnd();
  return result;
}

Val Interpreter::callObject(const Val& callee, const Val& self, const Arguments& arguments, Handover how) {
  if (isExceptionClass(callee)) return makeException(callee, arguments);
  const ir::ConstantId keywords = arguments.keywords ? arguments.keywords : constants_.none();
  std::vector<Val> values{
      callee, self, {{.kinds = Kind::Object, .constant = keywords}, {emit_.constant(keywords)}}};
  values.insert(values.end(), arguments.values.begin(), arguments.values.end());
  return objectOp(Op::Call, values, 0, how);
}

Val Interpreter::callMethod(ir::ConstantId name, const Val& self, const Arguments& arguments) {
  return split(self, [&](const Val& receiver) {
    if (receiver.type.is(Kind::None)) emit_.deadEnd();
    const std::string text = constants_[name].text;
    if (program_.isStandalone && receiver.type.is(Kind::Object))
      return byExceptionClass(
          receiver, text,
          [&](ClassBody cls) {
            return callExceptionMethod(world_.classes.find(cls, text)->function, receiver, arguments);
          },
          [&]() -> Val { emit_.deadEnd(); });
    if (receiver.type.has({Kind::Struct, Kind::Known}) || isSuper(receiver) ||
        (soleClassOf(receiver) && findsMethod(receiver, text)))
      return callClassMethod(receiver, text, arguments);
    Arguments all = arguments;
    all.values.insert(all.values.begin(), receiver);
    return callModel(modelKey(receiver.type, text), all,
                     [&](Handover how) { return callObjectMethod(receiver, text, arguments, how); });
  });
}

Val Interpreter::callObjectMethod(const Val& receiver, const std::string& name, const Arguments& arguments,
                                  Handover how) {
  const std::vector<Val> found = objectOp(Op::GetMethod, {receiver, stringVal(name)}, 0, 2, how);
  return callObject(found[0], found[1], arguments, how);
}

Val Interpreter::callKnown(const Val& callee, const Arguments& arguments) {
  const Known known = callee.type.known;
  const auto fallback = [&](Handover how) { return callObject(callee, none(), arguments, how); };
  if (known.what == Known::What::Several)
    return splitKnown(callee, [&](const Val& chosen) { return callKnown(chosen, arguments); });
  if (known.what == Known::What::Builtin) {
    const std::string name = constants_[ir::ConstantId(known.id)].text;
    if (vocabulary::owns(name)) return callVocabulary(name, arguments, fallback);
    if (name == "builtins.__build_class__" && !arguments.values.empty())
      return defineClass(callee, arguments);
    if (std::optional<Val> copy = name == "dataclasses.replace" ? replaceFields(arguments) : std::nullopt)
      return std::move(*copy);
    // An object among its keywords may be a key to sort by, and sleeping is for other threads to act.
    if (name == "time.sleep" || (arguments.keywords && arguments.values.back().type.isOpaque()))
      noteCallOut();
    if (name.ends_with(".__init__") && program_.isStandalone && !arguments.values.empty() &&
        arguments.values[0].type.is(Kind::Object))
      return callBuiltinExceptionMethod(name, arguments.values[0],
                                        {Values(arguments.values).drop_front().vec(), arguments.keywords});
    if (name == "builtins.super") return makeSuper(callee, arguments);
    return callModel(builtinModelKey(name, arguments), arguments, fallback);
  }
  if (known.what == Known::What::Class) return construct(callee, arguments);
  if (known.what != Known::What::Function) return fallback(Handover::Itself);

  const SourceFunctionId function(known.id);
  if (world_.library.contains(function)) {
    std::optional<std::vector<Val>> bound =
        world_.library.isPrimitive(function) ? arguments.values : bindArguments(function, callee, arguments);
    HASTEN_ASSERT(bound, "the prelude calls " + program_.functions[function].name + " wrongly");
    return callPrelude(function, *bound);
  }
  std::optional<Val> result = callSource(function, callee, arguments);
  if (result) return std::move(*result);
  noteCallOut();
  return fallback(Handover::Itself);
}

std::optional<Val> Interpreter::callSource(SourceFunctionId function, const Val& callee,
                                           const Arguments& arguments) {
  if (program_.isStandalone && !matchArguments(program_.functions[function].parameters, arguments))
    rejectArguments({.what = Known::What::Function, .id = function.index}, arguments);
  if (program_.functions[function].foreign) return callForeign(function, callee, arguments);
  if (runsAsPython_ || program_.rewritesFunctions || !world_.isCompiled(function) ||
      !matchArguments(program_.functions[function].parameters, arguments))
    return std::nullopt;
  const auto bind = [&] {
    std::vector<Val> bound = bindArguments(function, callee, arguments).value();
    for (Val& argument : bound) argument = settle(published(argument));
    if (world_.hasClosure(function))
      bound.push_back(callee.type.is(Kind::Closure) ? callee : objectVal(callee.part()));
    return bound;
  };
  return program_.functions[function].isGenerator ? makeGenerator(function, bind)
                                                  : callFunction(function, bind());
}

std::vector<Val> Interpreter::testArguments(Values arguments, const Signature& signature, Outcomes& misses) {
  std::vector<Val> tested = arguments.vec();
  for (const auto [argument, kinds] : llvm::zip(tested, signature)) {
    if (kinds == Kind::Object) continue;
    const Val probed = probe(argument, kinds);
    auto [fits, other] = emit_.branch(test(probed, kinds));
    if (other) misses.push_back({std::move(other), none()});
    emit_.resume(std::move(fits));
    if (!emit_.block()) emit_.deadEnd();
    argument = refined(probed);
  }
  return tested;
}

// A number that comes from a library, as in `solve(options.size)`, regains its type by a test. The instance
// for when that fails would box any native argument, so then there is no test.
Val Interpreter::callFunction(SourceFunctionId function, Values arguments) {
  const auto callWith = [&](Values values) { return callInstance(instanceFor(function, values), values); };
  const auto isNative = [](const Val& value) { return value.type.contains(kNatives); };
  // Each array or pointer that is sure of its type gets an instance that is too.
  for (const auto [index, argument] : llvm::enumerate(arguments))
    if (const Type type = refined(argument).type;
        type.has(Kind::Object) && (hasRecord(type, "numpy array") || hasRecord(type, "pointer")))
      return split(argument, [&](const Val& member) {
        std::vector<Val> chosen = arguments.vec();
        chosen[index] = member;
        return callFunction(function, chosen);
      });
  if (!world_.bodyOf(function)->hasLoops()) return callWith(arguments);
  Outcomes outcomes;
  if (std::ranges::any_of(arguments, isNative)) {
    tryArrays(function, arguments, callWith, outcomes);
    if (outcomes.empty()) return callWith(arguments);
    explore(emit_.suspend(), outcomes, [&] { return callWith(arguments); });
    return merge(std::move(outcomes));
  }
  Signature signature;
  for (size_t i = 0; i < program_.functions[function].parameters.size(); ++i)
    signature.push_back(arguments[i].type.has(Kind::Object) ? expectedKinds(world_, function, i)
                                                            : Kind::Object);
  Outcomes misses;
  explore(emit_.suspend(), outcomes,
          [&] { return withViews(function, testArguments(arguments, signature, misses), callWith); });
  if (!misses.empty()) {
    merge(std::move(misses));
    // Its lists must not merge with the other instance's, which would then hold objects too.
    explore(emit_.suspend(), outcomes, [&] {
      Val result = callWith(arguments);
      return isNative(result) && !outcomes.empty() ? objectVal(box(result)) : result;
    });
  }
  return merge(std::move(outcomes));
}

Val Interpreter::callGuess(const Val& callee, const Arguments& arguments) {
  const Known guess = callee.type.known;
  const Val certain{Type::ofKnown({.what = guess.what, .id = guess.id}), callee.parts};
  const auto direct = [&] { return callKnown(certain, arguments); };
  const auto dynamic = [&] {
    if (guess.what != Known::What::Builtin) noteCallOut();
    return callObject(callee, none(), arguments, Handover::Itself);
  };
  if (guess.what == Known::What::Builtin) {
    if (!world_.library.model(constants_[ir::ConstantId(guess.id)].text)) return dynamic();
    const ir::ValueList both{callee.part(), emit_.constant(ir::ConstantId(guess.id))};
    return choose(emit_.emit(Op::Is, both, ir::Value{ir::Rep::Bool}).result(), direct, dynamic);
  }
  const SourceFunctionId function(guess.id);
  if (guess.what != Known::What::Function || !world_.isCompiled(function)) return dynamic();

  // The slow arm would make the caller's lists escape, for the sake of a library that might replace the
  // project's function while it runs. That is a listed difference from CPython.
  const SourceFunction& source = program_.functions[function];
  const auto isNative = [](const Val& value) { return value.type.contains(kNatives); };
  const auto needsObject = [](const Parameter& p) { return p.hasDefault && !p.constantDefault; };
  if (guess.trust == Known::Trust::Likely && std::ranges::any_of(arguments.values, isNative) &&
      !world_.hasClosure(function) && std::ranges::none_of(source.parameters, needsObject))
    return direct();
  const Val code = constantVal(constants_.intern({ir::Constant::Kind::Code, function.index}));
  const ir::ValueId replaced =
      emit_.negate(callRuntime("is_function", {callee, code, globalsOf(source.module)}).part());
  emit_.markRare(replaced);
  return choose(replaced, dynamic, direct);
}

std::optional<std::vector<std::vector<size_t>>>
Interpreter::matchArguments(const std::vector<Parameter>& parameters, const Arguments& arguments) const {
  const auto positionOf = [&](auto predicate) {
    return static_cast<size_t>(std::ranges::find_if(parameters, predicate) - parameters.begin());
  };
  const auto positionOfKind = [&](ParameterKind kind) {
    return positionOf([&](const Parameter& parameter) { return parameter.kind == kind; });
  };
  const std::vector<ir::ConstantId> keywords =
      arguments.keywords ? constants_[arguments.keywords].items : std::vector<ir::ConstantId>();
  const size_t positionalCount = arguments.values.size() - keywords.size();

  std::vector<std::vector<size_t>> taken(parameters.size());
  for (size_t i = 0; i < arguments.values.size(); ++i) {
    size_t taker = i;
    if (i >= positionalCount) {
      const std::string& name = constants_[keywords[i - positionalCount]].text;
      taker = positionOf([&](const Parameter& p) {
        return p.name == name &&
               (p.kind == ParameterKind::Positional || p.kind == ParameterKind::KeywordOnly);
      });
      if (taker == parameters.size())
        taker = positionOfKind(ParameterKind::Keywords);
      else if (!taken[taker].empty())
        return std::nullopt;
    } else if (i >= parameters.size() || !isPositional(parameters[i])) {
      taker = positionOfKind(ParameterKind::Varargs);
    }
    if (taker == parameters.size()) return std::nullopt;
    taken[taker].push_back(i);
  }
  for (size_t p = 0; p < parameters.size(); ++p)
    if (taken[p].empty() && !parameters[p].hasDefault && parameters[p].kind < ParameterKind::Varargs)
      return std::nullopt;
  return taken;
}

std::optional<std::vector<Val>> Interpreter::bindArguments(SourceFunctionId function, const Val& callee,
                                                           const Arguments& arguments) {
  const auto taken = matchArguments(program_.functions[function].parameters, arguments);
  if (!taken) return std::nullopt;
  const bool forPrelude = world_.library.contains(function);
  std::vector<Val> bound;
  for (size_t p = 0; p < taken->size(); ++p) {
    const ParameterKind kind = program_.functions[function].parameters[p].kind;
    std::vector<Val> given;
    for (const size_t i : (*taken)[p]) {
      if (kind == ParameterKind::Keywords && !forPrelude) {
        const std::vector<ir::ConstantId>& names = constants_[arguments.keywords].items;
        given.push_back(constantVal(names[names.size() - (arguments.values.size() - i)]));
      }
      given.push_back(arguments.values[i]);
    }
    // The prelude gets the values of `**keywords` as a tuple.
    if (kind < ParameterKind::Varargs)
      bound.push_back(given.empty() ? defaultValue(function, callee, p) : given[0]);
    else if (forPrelude)
      bound.push_back(Val::ofItems(given));
    else
      bound.push_back(kind == ParameterKind::Varargs ? makeTuple(given) : gatherKeywords(function, p, given));
  }
  return bound;
}

InstanceId Interpreter::instanceFor(SourceFunctionId function, Values arguments) {
  std::vector<Type> types;
  for (const Val& argument : arguments) types.push_back(refined(argument).type);
  return world_.instanceFor(function, types, root_.state.bound);
}

Val Interpreter::callInstance(InstanceId id, Values arguments) {
  Instance& callee = world_[id];
  ir::ValueList parts;
  for (size_t i = 0; i < arguments.size(); ++i)
    parts.append(convert(refined(arguments[i]), flow_.read(callee.params[i])));
  const Type result = flow_.read(callee.result);
  const ir::Edge edge = failure();
  Step place = step();
  // A library calls its callback over and over.
  constexpr unsigned kDepthOfCallback = 2;
  place.loopDepth +=
      preludeLoopDepth() + (program_.functions[callee.source].directives.parallel ? kDepthOfCallback : 0);
  product_.calls.push_back({place, id});
  ir::Inst& inst = emit_.emit(Op::CallFunction, parts, partsOf(result), id.index);
  inst.edges.push_back(edge);
  const Val returned = received(result, ir::ValueList(inst.results));
  notePassed(returned);
  return returned;
}

void Interpreter::notePassed(const Val& result) {
  if (result.type.has(Kind::Generator)) passedGenerators_.insert(root_.inst);
}

} // namespace hasten::specialize
