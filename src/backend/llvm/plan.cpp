#include "backend/llvm/plan.h"

#include "backend/llvm/settle_points.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/MathExtras.h>

namespace hasten::backend {
namespace {

using Callers = Table<ir::FunctionId, std::vector<ir::FunctionId>>;

/// The prefix keeps a user's `sin` or `llvm.x` from meaning something else. A linker reads `@` as a version.
std::string uniqueSymbol(const std::string& name, llvm::StringSet<>& taken) {
  std::string base = "py::" + name;
  std::ranges::replace(base, '@', '.');
  std::string symbol = base;
  for (size_t suffix = taken.size(); !taken.insert(symbol).second; ++suffix)
    symbol = base + "." + std::to_string(suffix);
  return symbol;
}

bool touchesNativeItself(const ir::Module& module, const ir::Inst& inst) {
  if (inst.op == ir::Op::CallExtern) return touchesNative(module.externs[ir::ExternId(inst.imm)]);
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
  Callers callers(module.functions.size());
  llvm::StringSet<> symbols;
  for (ir::FunctionId id : plan.ids()) {
    const ir::Function& function = module.functions[id];
    plan[id].symbol = uniqueSymbol(function.name, symbols);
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

  for (ir::FunctionId id : plan.ids())
    if (optimize && module.functions[id].hot && !plan[id].fast) plan[id].tier = Tier::Hot;
  for (ir::FunctionId id : plan.ids()) {
    auto sameTier = [&](ir::FunctionId caller) { return plan[caller].tier == plan[id].tier; };
    plan[id].internal = !callers[id].empty() && llvm::all_of(callers[id], sameTier);
  }
  for (const ir::Entry& entry : module.entries)
    if (entry.function) plan[entry.function].internal = false;
  return plan;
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
