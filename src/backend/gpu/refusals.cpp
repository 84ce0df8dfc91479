// Refuses what a GPU cannot do, at the line that does it.

#include "backend/gpu/lowering.h"
#include "optimize/passes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <set>

namespace hasten::gpu {
namespace {

/// A backend may inline every call.
constexpr uint64_t kMostInstructions = 200'000;

/// Gives the size of the function with all its calls inlined.
uint64_t listFunctions(Lowering& lowering, ir::FunctionId id, std::map<ir::FunctionId, uint64_t>& sizes) {
  sizes[id] = 0;
  uint64_t size = 0;
  forEachInst(lowering.module.functions[id], [&](const ir::Inst& inst) {
    ++size;
    if (inst.op != ir::Op::CallFunction) return;
    const ir::FunctionId callee(inst.imm);
    if (sizes.contains(callee) && sizes.at(callee) == 0)
      lowering.refuse(id, inst.location, "a GPU kernel cannot recurse");
    size += sizes.contains(callee) ? sizes.at(callee) : listFunctions(lowering, callee, sizes);
  });
  if (size > kMostInstructions)
    lowering.refuse(id, {}, "this is too large for a GPU kernel, once calls are inlined");
  lowering.functions.push_back(id);
  return sizes[id] = size;
}

/// A record passes all of its fields, and a function or a constant str passes an object that nothing reads.
bool dropUnusedParams(Lowering& lowering, ir::FunctionId id) {
  ir::Function& function = lowering.module.functions[id];
  std::set<ir::ValueId> used;
  forEachInst(function, [&](const ir::Inst& inst) {
    ir::forEachUse(inst, [&](ir::ValueId value) { used.insert(value); });
  });
  ir::ValueList& params = function.blocks[ir::Function::kEntry].params;
  const size_t before = params.size();
  for (size_t index = before; index-- > 0;) {
    if (used.contains(params[index])) continue;
    params.erase(params.begin() + index);
    for (ir::Function& caller : lowering.module.functions)
      forEachInst(caller, [&](ir::Inst& inst) {
        if (inst.op == ir::Op::CallFunction && inst.imm == id.index)
          inst.operands.erase(inst.operands.begin() + index);
      });
  }
  function.ownedParams.clear();
  return params.size() != before;
}

/// The lower the rank, the more likely that it is the cause of the others. Null if a GPU can do it.
std::pair<int, const char*> objectionTo(const Lowering& lowering, const ir::Function& function,
                                        const ir::Inst& inst) {
  using ir::Op;
  if (inst.op == Op::Catch) return {0, "a GPU kernel cannot catch an exception"};
  if (ir::info(inst.op).immediates.starts_with('Y'))
    return {inst.op == Op::ListNew ? 2 : 4, "a GPU kernel cannot have a list, dict, set, closure or "
                                            "generator; `local[T, N]()` gives it an array"};
  if (inst.op == Op::CallExtern) {
    if (lowering.meaningOf(inst).sort != Meaning::Sort::Foreign) return {};
    const llvm::StringRef symbol = lowering.module.externs[ir::ExternId(inst.imm)].symbol;
    if (symbol.contains("write") || symbol.contains("print")) return {1, "a GPU kernel cannot print"};
    if (symbol.contains("str") || symbol.contains("text")) return {3, "a GPU kernel cannot use strings"};
    return {4, "this needs Hasten's runtime, which a GPU kernel does not have"};
  }
  const llvm::StringRef text = ir::info(inst.op).text;
  if (text.starts_with("int.") || text.starts_with("float.") || text.starts_with("bool.")) return {};
  const auto isReference = [&](ir::ValueId value) { return function.repOf(value) >= ir::Rep::Object; };
  const bool isControl = inst.op <= Op::Check || inst.op == Op::CallFunction;
  if (isControl && llvm::none_of(inst.operands, isReference)) return {};
  return {inst.location ? 5 : 6, "a GPU kernel has only numbers, tuples, pointers and arrays, and a variable "
                                 "cannot hold two that differ in their type of element"};
}

} // namespace

void requireDeviceCode(Lowering& lowering) {
  std::map<ir::FunctionId, uint64_t> sizes;
  listFunctions(lowering, lowering.kernel.entry, sizes);
  for (bool changed = true; std::exchange(changed, false);) {
    optimize::simplify(lowering.module);
    for (const ir::FunctionId id : lowering.functions) changed |= dropUnusedParams(lowering, id);
  }
  // The user's functions come first, since the prelude's have no lines to show.
  std::vector<std::tuple<bool, int, ir::FunctionId, ir::LocationId, const char*>> objections;
  for (const ir::FunctionId id : lowering.functions) {
    const ir::Function& function = lowering.module.functions[id];
    forEachInst(function, [&](const ir::Inst& inst) {
      if (const auto [rank, cause] = objectionTo(lowering, function, inst); cause != nullptr)
        objections.emplace_back(lowering.source.origins[id].isPrelude, rank, id, inst.location, cause);
    });
  }
  if (objections.empty()) return;
  const auto [isPrelude, rank, id, location, cause] = std::ranges::min(objections);
  lowering.refuse(id, location, cause);
}

} // namespace hasten::gpu
