// Calls of other functions and of the runtime. runtime/abi.h gives the conventions of the latter.
#include "backend/c/function_writer.h"

namespace hasten::backend::c {

using ir::Op;
using ir::Rep;

void FunctionWriter::RuntimeCall::add(Expr argument, std::string type) {
  arguments.push_back(std::move(argument));
  types.push_back(std::move(type));
}

FunctionWriter::RuntimeCall FunctionWriter::runtimeCall(std::string symbol,
                                                        llvm::ArrayRef<ir::ValueId> operands) {
  RuntimeCall made{std::move(symbol)};
  for (const ir::ValueId id : operands) made.add(use(id), unit_.runtimeTypeOf(source_.repOf(id)));
  return made;
}

Expr FunctionWriter::finish(RuntimeCall made, const std::string& resultType, Effect effect) {
  return call(unit_.import(made.symbol, resultType, made.types), std::move(made.arguments), effect);
}

Expr FunctionWriter::finish(RuntimeCall made, Rep result, Effect effect) {
  const std::string given = unit_.runtimeTypeOf(result), wanted = unit_.typeOf(result);
  Expr value = finish(std::move(made), given, effect);
  return given == wanted || result == Rep::Object ? value : cast(wanted, value);
}

Expr FunctionWriter::hasFailed(RuntimeCall made) {
  return comparison(finish(std::move(made), "int32_t"), "<", number(0));
}

void FunctionWriter::writeInfallible(const ir::Inst& inst, RuntimeCall made, Effect effect) {
  if (inst.results.empty()) return out_.evaluate(finish(std::move(made), "void"));
  define(inst, finish(std::move(made), source_.repOf(inst.result()), effect));
}

void FunctionWriter::writeFallible(const ir::Inst& inst, RuntimeCall made) {
  if (inst.results.empty()) return failIf(inst, hasFailed(std::move(made)));
  const Rep rep = source_.repOf(inst.result());
  if (rep == Rep::Bool) {
    const VariableId status = out_.addVariable("int32_t", "status");
    out_.assign(status, finish(std::move(made), "int32_t"));
    failIf(inst, comparison(valueOf(status), "<", number(0)));
    return define(inst, comparison(valueOf(status), "!=", number(0)));
  }
  define(inst, finish(std::move(made), rep));
  const Expr value = use(inst.result());
  if (rep == Rep::Object || rep == Rep::Native) return failIf(inst, negation(value));
  if (rep == Rep::Tagged) return failIf(inst, comparison(value, "==", atom("HASTEN_INT_ERROR")));
  failIf(inst, binary(comparison(value, "==", number(-1)), "&&",
                      finish({"hasten_error_pending"}, Rep::Bool, Effect::Reads)));
}

void FunctionWriter::writeFunctionCall(const ir::Inst& inst) {
  const ir::FunctionId callee(inst.imm);
  if (unit_.plan[callee].isParallel) return writeParallelCall(inst);
  const Signature& signature = unit_.signatures[callee];
  Exprs arguments = unit_.contextFor(callee, valueOf(thread_), binary(valueOf(depth_), "+", number(1)));
  llvm::append_range(arguments, useAll(inst.operands));
  if (!signature.returnsResult)
    for (const ir::ValueId result : inst.results) arguments.push_back(output(variableOf(result)));
  Expr made = call(signature.name, std::move(arguments), Effect::Writes);
  if (signature.returnsResult) return define(inst, std::move(made));
  if (unit_.plan[callee].fails && !inst.edges.empty()) return failIf(inst, negation(std::move(made)));
  out_.evaluate(std::move(made));
}

void FunctionWriter::writeExternCall(const ir::Inst& inst) {
  const ir::Extern& callee = unit_.module.externs[ir::ExternId(inst.imm)];
  if (callee.symbol == "hasten_str_append" || callee.symbol == "hasten_bytes_append")
    unshareBeforeAppend(inst);
  RuntimeCall made{callee.symbol};
  if (callee.takesThread) made.add(valueOf(thread_), "void*");
  for (const ir::ValueId id : inst.operands) made.add(use(id), unit_.runtimeTypeOf(source_.repOf(id)));
  if (mayRunPython(callee)) announceSite(inst);
  if (callee.fails) return writeFallible(inst, std::move(made));
  // A pure call stays above the release of its arguments. One that gives a reference is never dropped.
  const bool isPure =
      callee.effects == ir::Extern::Effects::Pure && callee.result && !isCounted(callee.result->rep);
  const bool reads = callee.takesThread || llvm::any_of(callee.params, ir::isCounted);
  writeInfallible(inst, std::move(made), !isPure ? Effect::Writes : reads ? Effect::Reads : Effect::None);
}

void FunctionWriter::writeObjectOp(const ir::Inst& inst) {
  const ir::OpInfo& row = info(inst.op);
  RuntimeCall made{"hasten_op_" + std::string(row.text)};
  if (!row.immediates.empty()) made.add(number(inst.imm), "int64_t");
  const bool isVariadic = row.operands.ends_with('*');
  const llvm::ArrayRef<ir::ValueId> operands = inst.operands;
  const size_t fixedCount = isVariadic ? row.operands.size() - 2 : operands.size();
  for (const ir::ValueId id : operands.take_front(fixedCount)) made.add(use(id), "void*");
  if (isVariadic) {
    const llvm::ArrayRef<ir::ValueId> rest = operands.drop_front(fixedCount);
    // The callee may use the slot before the first.
    const Expr items = valueOf(sharedArray(items_, "items", rest.size() + 1));
    for (const auto [index, id] : llvm::enumerate(rest))
      out_.evaluate(store(element(items, number(static_cast<int64_t>(index) + 1)), use(id)));
    made.add(binary(items, "+", number(1)), "void*");
    made.add(number(std::ssize(rest)), "int64_t");
  }
  if (!has(inst.op, ir::Fails)) return writeInfallible(inst, std::move(made));
  // A truth test never looks at the site.
  if (inst.op != Op::Truth) announceSite(inst);
  if (row.results.size() <= 1 && inst.op != Op::NextOrNull) return writeFallible(inst, std::move(made));

  const Expr parts = valueOf(sharedArray(parts_, "parts", inst.results.size()));
  made.add(parts, "void*");
  if (row.results.ends_with('*')) made.add(number(std::ssize(inst.results)), "int64_t");
  failIf(inst, hasFailed(std::move(made)));
  for (const auto [index, result] : llvm::enumerate(inst.results))
    out_.assign(variableOf(result), load(element(parts, number(static_cast<int64_t>(index)))));
}

/// One array serves all of a function's ops, so it grows to suit the largest.
VariableId FunctionWriter::sharedArray(VariableId& array, const char* name, size_t length) {
  if (!array) array = addArray("PyObject*", name, length);
  uint32_t& held = out_.routine.variables[array].length;
  held = std::max<uint32_t>(held, length);
  return array;
}

void FunctionWriter::writeGlobal(const ir::Inst& inst) {
  std::string key;
  for (const ir::ValueId operand : inst.operands) {
    HASTEN_ASSERT(constants_[operand], "a global's module or name is not a constant in " + source_.name);
    key += "_" + std::to_string(constants_[operand]->imm);
  }
  const auto lookUp = [&](const char* symbol, const std::string& memory) {
    writeFallible(inst, {symbol, {atom(memory), use(inst.operands[0]), use(inst.operands[1])}, {3, "void*"}});
  };
  if (gil_.peeks.uncounted.contains(&inst))
    return lookUp("hasten_global_peek", unit_.scratch("global_peek" + key, sizeof(HastenGlobalPeek)));
  if (inst.op == Op::LookupGlobal)
    return lookUp("hasten_global_lookup", unit_.scratch("global_cache" + key, sizeof(HastenGlobalCache)));
  const std::string slot = unit_.scratch("fixed_global" + key, sizeof(void*));
  define(inst, load(element(atom(slot), number(0))));
  out_.onlyIf(negation(use(inst.result())), [&] { lookUp("hasten_global_fixed", slot); });
}

void FunctionWriter::writePoll(const ir::Inst& inst) {
  const bool releases = gil_.releases.contains(&inst);
  const Expr thread = valueOf(thread_);
  Expr wanted = call(releases ? "hasten_is_awaited" : "hasten_is_interrupted", {thread}, Effect::Writes);
  RuntimeCall made{inst.op == Op::Poll ? "hasten_poll" : "hasten_check_depth"};
  if (releases) made.symbol += "_and_release";
  if (releases || inst.op == Op::CheckDepth) made.add(thread, "void*");
  if (inst.op == Op::Poll) {
    made.add(number(siteOf(source_, constants_, inst)), "int64_t");
  } else {
    made.add(valueOf(depth_), "int64_t");
    const Expr isDeep = call("hasten_is_deep", {thread, valueOf(depth_)}, Effect::Reads);
    wanted = unit_.isHosted() ? binary(wanted, "||", isDeep) : isDeep;
  }
  failIf(inst, binary(std::move(wanted), "&&", hasFailed(std::move(made))));
}

void FunctionWriter::writeGilChanges(const ir::Inst& inst) {
  if (gil_.holds.contains(&inst)) out_.evaluate(finish({"hasten_hold_gil"}, "void"));
  if (inst.op == Op::Jump && gil_.releases.contains(&inst))
    out_.evaluate(finish({"hasten_offer_gil", {valueOf(thread_)}, {"void*"}}, "void"));
}

void FunctionWriter::writePin(const ir::Inst& inst) {
  if (source_.pinCount == 0) return;
  const Expr pins = valueOf(pins_);
  if (inst.op == Op::ReleasePins)
    return out_.evaluate(finish({"hasten_release_pins",
                                 {pins, number(source_.pinCount), truth(inst.imm == 1)},
                                 {"void*", "int64_t", "bool"}},
                                "void"));
  const Expr held = use(inst.operands[0]);
  const Expr pin = source_.repOf(inst.operands[0]) == Rep::Native ? call("hasten_native_pin", {held})
                                                                  : cast("intptr_t", held);
  out_.evaluate(
      finish({"hasten_set_pin", {binary(pins, "+", number(inst.imm)), pin}, {"void*", "int64_t"}}, "void"));
}

void FunctionWriter::writeCount(const ir::Inst& inst) {
  const ir::ValueId operand = inst.operands[0];
  const Rep rep = source_.repOf(operand);
  if (!isCounted(rep) || (constants_[operand] && constants_[operand]->op == Op::Null)) return;
  if (gil_.peeks.uncounted.contains(&inst)) return;
  if (rep == Rep::Tagged && rangeOf(operand).within(ir::Range::small())) return;
  const char* object = gil_.guardedCounts.contains(&inst) ? "object_with_gil" : "object";
  const char* native = unit_.plan[id_].sharesNatives ? "shared" : "native";
  const std::string kind = rep == Rep::Object ? object : rep == Rep::Native ? native : "tagged";
  writeInfallible(
      inst, runtimeCall((inst.op == Op::Retain ? "hasten_retain_" : "hasten_release_") + kind, operand));
}

} // namespace hasten::backend::c
