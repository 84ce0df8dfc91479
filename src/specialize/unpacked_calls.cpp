// Calls with `*` and `**`. A `**keywords` parameter that is only ever passed on, as a decorator's wrapper
// does, is a record of the values, whose name lists their keywords.

#include "specialize/interpreter.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::specialize {
namespace {

using ir::Op;

constexpr llvm::StringRef kKeywords = "keywords";
/// Each count of arguments that a callee accepts takes a call of its own.
constexpr size_t kMostCounts = 4;

} // namespace

Val Interpreter::gatherKeywords(SourceFunctionId function, uint32_t parameter, Values pairs) {
  if (!world_.bodyOf(function)->isOnlyPassedOn(parameter)) return makeTable(Op::MakeDict, pairs);
  std::string name = kKeywords.str();
  std::vector<Val> values;
  for (; !pairs.empty(); pairs = pairs.drop_front(2)) {
    name += " " + textOf(pairs[0]);
    values.push_back(settle(published(pairs[1])));
  }
  return Val::ofItems(values, Kind::Record, {}, constants_.string(name));
}

std::optional<Interpreter::Arguments> Interpreter::gatheredKeywords(const Val& value) {
  if (value.type.is(Kind::None)) return Arguments();
  const std::string name = value.type.is(Kind::Record) ? modelPrefix(value.type) : "";
  const auto words = llvm::split(name, ' ');
  if (*words.begin() != kKeywords) return std::nullopt;
  ir::Constant names{ir::Constant::Kind::Tuple};
  for (const llvm::StringRef word : llvm::drop_begin(words)) names.items.push_back(constants_.string(word));
  return Arguments{value.items(), names.items.empty() ? ir::ConstantId() : constants_.intern(names)};
}

Val Interpreter::keywordsAsDict(const Arguments& keywords) {
  std::vector<Val> pairs;
  for (const auto [index, value] : llvm::enumerate(keywords.values))
    pairs.insert(pairs.end(), {constantVal(constants_[keywords.keywords].items[index]), value});
  return objectOp(Op::MakeDict, pairs);
}

Val Interpreter::keywordsOf(const Val& mapping, const Val& callee) {
  if (mapping.type.is(Kind::Record) && gatheredKeywords(mapping)) return mapping;
  const Val keywords = objectOp(Op::MakeDict, {});
  objectOp(Op::MergeKeywords, {keywords, objectVal(box(mapping, Handover::Shallow)), callee});
  return keywords;
}

/// The least and the most positional arguments, if the callee takes nothing else that it needs.
std::optional<std::pair<size_t, size_t>> Interpreter::arityOf(const Val& callee) {
  const Known& known = callee.type.known;
  if (!callee.type.is(Kind::Known) || program_.rewritesFunctions) return std::nullopt;
  std::vector<Parameter> parameters;
  if (known.what == Known::What::Function)
    parameters = program_.functions[SourceFunctionId(known.id)].parameters;
  if (known.what == Known::What::Class) parameters = world_.classes.parametersOf(ClassBody(known.id));
  if (parameters.empty() || std::ranges::any_of(parameters, [](const Parameter& p) {
        return p.kind > Parameter::Kind::Positional;
      }))
    return std::nullopt;
  const size_t optional = std::ranges::count_if(parameters, &Parameter::hasDefault);
  return optional < kMostCounts ? std::optional(std::pair(parameters.size() - optional, parameters.size()))
                                : std::nullopt;
}

Val Interpreter::callWithItems(const Val& callee, const Val& iterable, std::pair<size_t, size_t> arity) {
  const Val items = callHook("*.__arguments__", iterable);
  const Val count = callHook("builtins.len", items);
  Outcomes outcomes;
  for (size_t n = arity.first; n <= arity.second && emit_.block(); ++n) {
    auto [found, rest] =
        emit_.branch(binary(Op::Compare, ir::Operator::Equal, refined(count), intVal(n)).part());
    explore(std::move(found), outcomes, [&] {
      std::vector<Val> values;
      for (size_t i = 0; i < n; ++i) values.push_back(loadElement(Op::ListLoad, items, intVal(i)));
      return call(callee, none(), {values});
    });
    emit_.resume(std::move(rest));
  }
  // Only their count matters to the error.
  explore(emit_.suspend(), outcomes, [&]() -> Val {
    emit_.function().blocks[emit_.block()].cold = true;
    if (program_.isStandalone) rejectCount(callee.type.known, count, arity.first);
    const Val nones = objectOp(Op::Binary, {objectOp(Op::MakeList, none()), count},
                               static_cast<int64_t>(ir::Operator::Multiply));
    objectOp(Op::CallUnpacked, {objectVal(callee.part()), nones, none()});
    emit_.deadEnd();
  });
  return merge(std::move(outcomes));
}

Val Interpreter::callUnpacked(const ir::Inst& inst) {
  const Val keywords = operand(inst, 2);
  const std::optional<Arguments> named = gatheredKeywords(keywords);
  return split(operand(inst, 1), [&](const Val& positional) {
    if (positional.type.is(Kind::Tuple) && named) {
      Arguments all{positional.items(), named->keywords};
      llvm::append_range(all.values, named->values);
      return split(operand(inst, 0), [&](const Val& callee) { return call(callee, none(), all); });
    }
    const Val callee = operand(inst, 0);
    const bool isBuiltin = callee.type.is(Kind::Known) && callee.type.known.what == Known::What::Builtin;
    const std::string name = isBuiltin ? constants_[ir::ConstantId(callee.type.known.id)].text : "";
    const auto byCPython = [&](Handover) {
      if (!isBuiltin) noteCallOut();
      const Handover how = name == "builtins.print" ? Handover::Deep : Handover::Shallow;
      return objectOp(inst.op, {callee, objectVal(box(positional, how)), keywords});
    };
    const bool isSequence = positional.type.is(Kind::List) || (positional.type.is(Kind::Record) &&
                                                               modelPrefix(positional.type) == "long_tuple");
    if (const std::string method = nameOfBound(callee); program_.isStandalone && named &&
                                                        (isBuiltin || !method.empty()) &&
                                                        !positional.type.is(Kind::Object)) {
      Arguments all = *named;
      all.values.insert(all.values.begin(),
                        isSequence ? positional : callHook("*.__arguments__", positional));
      if (isBuiltin) return callModel(name + ".__unpacked__", all, byCPython);
      all.values.insert(all.values.begin(), callee.items().front());
      return callModel(modelKey(all.values[0].type, method + ".__unpacked__"), all, byCPython);
    }
    if (!named || !named->values.empty()) return byCPython(Handover::Shallow);
    if (const auto arity = arityOf(callee);
        arity && !runsAsPython_ &&
        (isSequence || (!positional.type.is(Kind::Struct) && isIterator(positional))))
      return callWithItems(callee, positional, *arity);
    return isSequence && isBuiltin ? callModel(name + ".__unpacked__", {{positional}}, byCPython)
                                   : byCPython(Handover::Shallow);
  });
}

} // namespace hasten::specialize
