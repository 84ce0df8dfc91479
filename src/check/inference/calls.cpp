// Binds arguments to parameters, chooses an overload, and solves type variables.
#include "check/inference/analyzer.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

using Problem = CallProblem::Kind;

/// How many signatures may be tried for the members of the arguments' unions.
constexpr int kMostExpansions = 64;

struct Pairing {
  size_t argument;
  const Parameter* parameter;
  /// The argument is unpacked, and may or may not reach this parameter.
  bool isUncertain;
};

std::optional<CallProblem> pairUp(TypeRef signature, const std::vector<Argument>& arguments,
                                  std::vector<Pairing>& pairs) {
  const std::vector<Parameter>& parameters = signature->parameters;
  enum class Given : uint8_t { No, Perhaps, Yes };
  std::vector<Given> given(parameters.size(), Given::No);
  const auto indexOf = [&](Parameter::Kind kind) {
    return size_t(std::ranges::find(parameters, kind, &Parameter::kind) - parameters.begin());
  };
  const size_t rest = indexOf(Parameter::Kind::Rest);
  const size_t keywords = indexOf(Parameter::Kind::Keywords);
  const auto give = [&](size_t argument, size_t parameter, Given how) {
    given[parameter] = std::max(given[parameter], how);
    pairs.push_back(
        {argument, &parameters[parameter], how == Given::Perhaps && !parameters[parameter].collects()});
  };
  size_t next = 0;
  bool isUnpacking = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    const auto hasRoom = [&] { return next < parameters.size() && parameters[next].isPositional(); };
    if (argument.kind == Argument::Kind::Positional) {
      if (hasRoom())
        give(i, next++, Given::Yes);
      else if (rest < parameters.size() && (!isUnpacking || rest == 0))
        give(i, rest, Given::Yes);
      else if (!isUnpacking)
        return CallProblem{Problem::TooMany, signature, i};
    } else if (argument.kind == Argument::Kind::Items) {
      isUnpacking = true;
      while (hasRoom()) give(i, next++, Given::Perhaps);
      if (rest < parameters.size()) give(i, rest, Given::Perhaps);
    } else if (argument.kind == Argument::Kind::Keyword) {
      const size_t named = std::ranges::find_if(parameters,
                                                [&](const Parameter& each) {
                                                  return each.name == argument.name &&
                                                         (each.kind == Parameter::Kind::Plain ||
                                                          each.kind == Parameter::Kind::KeywordOnly);
                                                }) -
                           parameters.begin();
      if (named < parameters.size() && given[named] == Given::Yes)
        return CallProblem{Problem::Repeated, signature, i};
      if (named == parameters.size() && keywords == parameters.size())
        return CallProblem{Problem::UnknownKeyword, signature, i};
      give(i, named < parameters.size() ? named : keywords, Given::Yes);
    }
  }
  for (size_t i = 0; i < arguments.size(); ++i)
    for (size_t p = 0; arguments[i].kind == Argument::Kind::Entries && p < parameters.size(); ++p)
      if (p == keywords ||
          (given[p] != Given::Yes && p != rest && parameters[p].kind != Parameter::Kind::PositionalOnly))
        give(i, p, Given::Perhaps);
  CallProblem missing{Problem::Missing, signature};
  for (size_t p = 0; p < parameters.size(); ++p)
    if (given[p] == Given::No && !parameters[p].hasDefault && !parameters[p].collects())
      missing.parameters.push_back(parameters[p]);
  return missing.parameters.empty() ? std::nullopt : std::optional(std::move(missing));
}

bool isUnpacked(const Argument& argument) {
  return argument.kind == Argument::Kind::Items || argument.kind == Argument::Kind::Entries;
}

} // namespace

CallResult Analyzer::callSignature(TypeRef signature, const Arguments& arguments) {
  CallResult outcome{unknown};
  std::vector<Pairing> pairs;
  outcome.problem = pairUp(signature, arguments.list, pairs);
  Callee& callee =
      outcome.callees.emplace_back(Callee{.function = signature->function, .receiver = signature->receiver});
  Solver solver(signature->typeParameters);
  // A function among the arguments goes last, since the others say what it will be given.
  const auto turnOf = [&](const Pairing& pair) {
    TypeRef type = arguments.list[pair.argument].type;
    return !type ? 2 : type->is(TypeKind::Function, TypeKind::Overloads, TypeKind::Class) ? 1 : 0;
  };
  for (int turn = 0; turn < 3; ++turn) {
    for (const Pairing& pair : pairs) {
      if (turnOf(pair) != turn) continue;
      const Argument& argument = arguments.list[pair.argument];
      TypeRef wanted = isParameterSpec(pair.parameter->type) ? unknown : pair.parameter->type;
      TypeRef type = argument.type;
      if (!type) {
        TypeRef expected = substitute(wanted, solution(solver));
        outcome.lambdas.emplace_back(argument.node, expected);
        type = outcome.problem ? unknown : arguments.inferLambda(argument.node, expected);
      }
      callee.bindings.push_back({argument.node, isUnpacked(argument), type, *pair.parameter});
      if (outcome.problem && outcome.problem->kind != Problem::Mismatch) continue;
      solver.hasGuessed |= isUnpacked(argument) && pair.isUncertain;
      if (isAssignable(pair.isUncertain ? unknown : type, wanted, solver) || outcome.problem ||
          argument.kind == Argument::Kind::Entries)
        continue;
      Parameter parameter = *pair.parameter;
      Substitution shown;
      for (const Solver::Entry& entry : solver.entries)
        if (TypeRef value = entry.lower ? entry.lower : entry.variable->bound)
          shown.emplace_back(entry.variable, value);
      parameter.type = substitute(wanted, shown);
      outcome.problem = {Problem::Mismatch, signature, pair.argument, {parameter}};
    }
  }
  outcome.hasGuessed = solver.hasGuessed;
  TypeRef result = resultOf(signature);
  if (outcome.problem) {
    outcome.type = result->hasVariables || result->is(TypeKind::Never) ? unknown : result;
    return outcome;
  }
  outcome.type = substitute(result, solution(solver));
  // Where the value goes might have given the variables wider types.
  if (outcome.type != result && !result->is(TypeKind::Variable))
    outcome.type = map(outcome.type, [&](TypeRef each) { return loosen(each); });
  const Function* function = signature->function;
  const bool isSettled =
      !function || signature->result || (function->scope->progress == Progress::Done && assumptions.empty());
  outcome.neverReturns = result->is(TypeKind::Never) && isSettled;
  return outcome;
}

CallResult Analyzer::callOverloads(TypeRef overloads, const Arguments& arguments, int& expansions) {
  std::optional<CallResult> chosen;
  std::vector<CallResult> mismatches;
  for (TypeRef signature : overloads->arguments) {
    std::vector<Pairing> pairs;
    if (pairUp(signature, arguments.list, pairs)) continue;
    CallResult outcome = callSignature(signature, arguments);
    if (outcome.problem) {
      mismatches.push_back(std::move(outcome));
      continue;
    }
    const bool isSure = !outcome.hasGuessed;
    if (!chosen) {
      chosen = std::move(outcome);
    } else if (chosen->type->plain != outcome.type->plain) {
      const bool isOneClass = chosen->type->is(TypeKind::Instance) && chosen->type->cls == outcome.type->cls;
      chosen->type = isOneClass ? loosen(instanceOf(*outcome.type->cls)) : unknown;
      chosen->neverReturns = false;
      for (auto& [lambda, expected] : chosen->lambdas) expected = unknown;
    }
    if (isSure || chosen->type == unknown) break;
  }
  // A general overload that takes a whole `T | None` may hide one that is meant for None.
  const auto isOptional = [](const Argument& each) {
    return each.type && each.type->is(TypeKind::Union) && hasNone(each.type);
  };
  if (chosen && (mismatches.empty() ||
                 !(hasNone(chosen->type) || std::ranges::any_of(chosen->type->arguments, hasNone)) ||
                 std::ranges::none_of(arguments.list, isOptional)))
    return std::move(*chosen);

  // Each member of a union may have an overload of its own.
  for (size_t i = 0; i < arguments.list.size() && !mismatches.empty(); ++i) {
    TypeRef type = arguments.list[i].type;
    if (!type) continue;
    if (type->isOf("builtins.bool")) type = expandValues(type);
    if (!type->is(TypeKind::Union)) continue;
    CallResult joined{never};
    for (TypeRef each : type->arguments) {
      if (++expansions > kMostExpansions) return {unknown};
      Arguments narrower = arguments;
      narrower.list[i].type = each;
      CallResult outcome = callOverloads(overloads, narrower, expansions);
      if (outcome.problem) joined.problem = std::move(outcome.problem);
      joined.type = unite({joined.type, outcome.type});
      if (joined.callees.empty()) joined.callees = std::move(outcome.callees);
    }
    if (!joined.problem) return joined;
    break;
  }
  if (chosen) return std::move(*chosen);
  const auto isLikeFirst = [&](const CallResult& each) {
    const CallProblem& first = *mismatches[0].problem;
    return each.problem->argument == first.argument &&
           each.problem->parameters[0].type == first.parameters[0].type;
  };
  if (!mismatches.empty() && std::ranges::all_of(mismatches, isLikeFirst)) return std::move(mismatches[0]);
  return {unknown, CallProblem{Problem::NoOverload, overloads}};
}

CallResult Analyzer::call(TypeRef callee, const Arguments& arguments) {
  const Nesting nesting(calling_);
  if (nesting.exceeds(12)) return {unknown};
  switch (callee->kind) {
  case TypeKind::Unknown:
  case TypeKind::Any:
  case TypeKind::Never: return {callee};
  case TypeKind::Function: return callSignature(callee, arguments);
  case TypeKind::Overloads: {
    int expansions = 0;
    return callOverloads(callee, arguments, expansions);
  }
  case TypeKind::Class: {
    CallResult outcome = call(constructorOf(callee), arguments);
    TypeRef made = callee->arguments[0];
    if (outcome.callees.empty()) outcome.callees.emplace_back();
    for (Callee& each : outcome.callees) each.constructed = made->cls;
    if (outcome.problem) outcome.type = made;
    if (callee->isBare && outcome.type->cls == made->cls) outcome.type = loosen(outcome.type);
    return outcome;
  }
  case TypeKind::Union: {
    CallResult joined{.neverReturns = true};
    Types results;
    for (TypeRef member : callee->arguments) {
      CallResult outcome = call(member, arguments);
      if (!outcome.problem)
        results.push_back(outcome.type);
      else if (!joined.problem)
        joined.problem = std::move(outcome.problem);
      joined.neverReturns &= outcome.neverReturns;
      std::ranges::move(outcome.callees, std::back_inserter(joined.callees));
    }
    if (callee->isLoose && !results.empty()) joined.problem.reset();
    joined.type = results.empty() ? unknown : unite(results, callee->isLoose);
    return joined;
  }
  default: {
    TypeRef bound = callee->is(TypeKind::Variable) ? callee->variable->bound : nullptr;
    TypeRef method = bound ? bound : callee->is(TypeKind::Module) ? nullptr : member(callee, "__call__").type;
    return method ? call(method, arguments) : CallResult{unknown, CallProblem{Problem::NotCallable, callee}};
  }
  }
}

CallResult Analyzer::callSpecial(TypeRef receiver, const std::string& name, std::vector<Argument> arguments) {
  TypeRef method = receiver->is(TypeKind::Module) ? nullptr : specialMember(receiver, name).type;
  if (!method || method->is(TypeKind::None)) return {};
  return call(method, {std::move(arguments)});
}

TypeRef Analyzer::itemType(TypeRef iterable, bool isAsync) {
  if (iterable->isDynamic() || iterable->is(TypeKind::Never)) return iterable;
  if (TypeRef items = isAsync ? nullptr : asTuple(iterable))
    return items->arguments.empty() ? unknown : unite(items->arguments, true);
  const CallResult iterator = callSpecial(iterable, isAsync ? "__aiter__" : "__iter__");
  if (!iterator.type) {
    const CallResult indexed =
        isAsync ? CallResult() : callSpecial(iterable, "__getitem__", {{named("builtins.int")}});
    return indexed.problem ? unknown : indexed.type;
  }
  return map(iterator.type, [&](TypeRef each) {
    TypeRef item = callSpecial(each, isAsync ? "__anext__" : "__next__").type;
    if (item && isAsync) item = item->is(TypeKind::Union) ? nullptr : awaitedType(item);
    return item ? item : unknown;
  });
}

TypeRef Analyzer::itemsOfAny(TypeRef iterable) {
  return map(iterable, [&](TypeRef each) {
    TypeRef item = itemType(each);
    return item ? item : unknown;
  });
}

TypeRef Analyzer::awaitedType(TypeRef awaitable) {
  if (awaitable->isDynamic() || awaitable->is(TypeKind::Never)) return awaitable;
  TypeRef steps = callSpecial(awaitable, "__await__").type;
  // `types.coroutine` makes a generator awaitable.
  if (!steps) return awaitable->isOf("typing.Generator") ? unknown : nullptr;
  TypeRef generator =
      steps->is(TypeKind::Instance) ? asAncestor(steps, findClass("typing.Generator")) : nullptr;
  return generator && generator->argument(2) ? generator->argument(2) : unknown;
}

} // namespace hasten::check::inference
