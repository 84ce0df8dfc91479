#include "backend/common/plan.h"

#include "backend/common/gil_points.h"
#include "backend/common/settle_points.h"
#include "support/fault.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hasten::backend {
namespace {

using Callers = Table<ir::FunctionId, std::vector<ir::FunctionId>>;

Transfers transfersOf(const ir::Function& function) {
  Transfers transfers;
  for (const ir::Block& block : function.blocks) {
    const ir::Inst& last = block.insts.back();
    if (last.op != ir::Op::Transfer) continue;
    const Transfers::mapped_type reps(
        llvm::map_range(last.operands, [&](ir::ValueId id) { return function.repOf(id); }));
    auto [found, added] = transfers.try_emplace(last.imm, reps);
    HASTEN_ASSERT(added || found->second == reps, "transfers to one point differ in " + function.name);
  }
  return transfers;
}

bool touchesNativeItself(const ir::Module& module, const ir::Inst& inst) {
  if (inst.op == ir::Op::CallExtern) return touchesNative(module.externs[ir::ExternId(inst.imm)]);
  if (inst.op == ir::Op::MemoryLoad || inst.op == ir::Op::MemoryStore || inst.op == ir::Op::StackMemory)
    return false;
  return inst.op == ir::Op::ListNew ||
         (inst.op != ir::Op::CallFunction && has(inst.op, ir::Reads | ir::Writes));
}

void spreadToCallers(Plan& plan, const Callers& callers, bool FunctionPlan::* property) {
  std::vector<ir::FunctionId> work;
  for (ir::FunctionId id : plan.ids())
    if (plan[id].*property) work.push_back(id);
  while (!work.empty()) {
    ir::FunctionId callee = work.back();
    work.pop_back();
    for (ir::FunctionId caller : callers[callee])
      if (!std::exchange(plan[caller].*property, true)) work.push_back(caller);
  }
}

void markSharing(const ir::Module& module, Plan& plan, ir::FunctionId id) {
  if (std::exchange(plan[id].sharesNatives, true)) return;
  for (const ir::FunctionId callee : calleesOf(module.functions[id])) markSharing(module, plan, callee);
}

} // namespace

bool touchesNative(const ir::Extern& callee) {
  return callee.effects == ir::Extern::Effects::Native ||
         llvm::is_contained(callee.params, ir::Rep::Native) ||
         (callee.result && callee.result->rep == ir::Rep::Native);
}

bool mayRunPython(const ir::Extern& callee) {
  return callee.fails && callee.effects != ir::Extern::Effects::Pure &&
         llvm::is_contained(callee.params, ir::Rep::Object);
}

Plan makePlan(const ir::Module& module, bool optimize) {
  Plan plan(module.functions.size());
  for (const ir::Entry& entry : module.entries)
    if (entry.function) plan[entry.function].isEntry = true;
  Callers callers(module.functions.size());
  for (ir::FunctionId id : plan.ids()) {
    const ir::Function& function = module.functions[id];
    plan[id].transfers = transfersOf(function);
    plan[id].isParallel = function.directives.parallel;
    if (plan[id].isParallel) markSharing(module, plan, id);
    if (function.general) {
      plan[id].fails = true;
      plan[function.general].fast = id;
      callers[function.general].push_back(id);
    }
    for (const ir::Block& block : function.blocks)
      for (const ir::Inst& inst : block.insts) {
        plan[id].fails |= inst.op == ir::Op::Unwind;
        plan[id].touchesNative |= touchesNativeItself(module, inst);
        plan[id].exposesTraceback |= exposesTraceback(module, inst);
        if (inst.op == ir::Op::CallFunction) callers[ir::FunctionId(inst.imm)].push_back(id);
      }
  }
  spreadToCallers(plan, callers, &FunctionPlan::touchesNative);
  spreadToCallers(plan, callers, &FunctionPlan::exposesTraceback);
  planGil(module, plan);

  for (ir::FunctionId id : plan.ids()) {
    const ir::Function& function = module.functions[id];
    const bool isOptimized = function.directives.optLevel.value_or(optimize ? 1 : 0) > 0;
    if (isOptimized && function.hot && !plan[id].fast) plan[id].tier = Tier::Hot;
  }
  return plan;
}

std::vector<ir::FunctionId> calleesOf(const ir::Function& function) {
  std::vector<ir::FunctionId> callees;
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts)
      if (inst.op == ir::Op::CallFunction) callees.emplace_back(inst.imm);
  if (function.general) callees.push_back(function.general);
  return callees;
}

size_t instructionCount(const ir::Function& function) {
  size_t count = 0;
  for (const ir::Block& block : function.blocks)
    count += llvm::count_if(block.insts, [](const ir::Inst& inst) { return !isConstant(inst.op); });
  return count;
}

size_t stackBytesOf(const ir::Function& function) {
  size_t bytes = 0;
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts)
      if (inst.op == ir::Op::StackMemory) bytes = std::max<size_t>(bytes, inst.imm + inst.imm2);
  return llvm::alignTo(bytes, sizeof(uintptr_t));
}

uint32_t sizeOf(ir::Storage storage) {
  if (storage == ir::Storage::Bool || storage == ir::Storage::U8) return 1;
  return storage == ir::Storage::I32 ? 4 : 8;
}

ElementFormat formatOf(const ir::Layout& layout) {
  ElementFormat format{std::vector<uint32_t>(layout.columns.size())};
  uint32_t alignment = 1;
  // Largest first, so that there is padding only at the end.
  for (uint32_t size : {8, 4, 1})
    for (auto [column, storage] : llvm::enumerate(layout.columns)) {
      if (sizeOf(storage) != size) continue;
      format.offsets[column] = format.stride;
      format.stride += size;
      alignment = std::max(alignment, size);
    }
  format.stride = llvm::alignTo(format.stride, alignment);
  return format;
}

std::vector<HastenLayout::Slot> slotsOf(const ir::Layout& layout) {
  const ElementFormat format = formatOf(layout);
  std::vector<HastenLayout::Slot> slots;
  for (auto [storage, offset] : llvm::zip(layout.columns, format.offsets)) {
    if (storage == ir::Storage::Tagged) slots.push_back({offset, HastenReference::Tagged});
    if (storage == ir::Storage::Object) slots.push_back({offset, HastenReference::Object});
    if (storage == ir::Storage::Native) slots.push_back({offset, HastenReference::Native});
  }
  return slots;
}

} // namespace hasten::backend
