// Patterns of narrowed IR that each backend looks for.
#pragma once

#include "ir/ir.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace hasten::backend {

/// For each value that is a constant, its instruction.
using ConstantInsts = Table<ir::ValueId, const ir::Inst*>;

inline ConstantInsts findConstants(const ir::Function& function) {
  ConstantInsts constants(function.values.size());
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts)
      if (isConstant(inst.op)) constants[inst.result()] = &inst;
  return constants;
}

/// What finds an element and checks its index. It can be done twice, and does not look at the element.
inline bool onlyLocates(const ir::Inst& inst) {
  using ir::Op;
  constexpr std::array kOps = {Op::IntConstant, Op::IntAdd,  Op::IntRefine, Op::IntLess,
                               Op::IntBelow,    Op::BoolNot, Op::ListLength};
  return inst.op == Op::Check || (inst.edges.empty() && llvm::is_contained(kOps, inst.op));
}

/// The instruction after an append that empties a slot only to drop its object, if nothing before it could
/// see that slot.
inline const ir::Inst* findOverwrite(const ir::Function& function, const ir::Inst& append) {
  using ir::Op;
  for (const ir::Inst* inst = &append + 1;; ++inst) {
    if ((inst->op == Op::ListTake || inst->op == Op::StaticTake) &&
        function.repOf(inst->result()) == ir::Rep::Object)
      return inst[1].op == Op::Release && inst[1].operands[0] == inst->result() ? inst : nullptr;
    // A union's tag is written before its members.
    const bool writesTag = (inst->op == Op::ListInit || inst->op == Op::StaticInit) &&
                           function.repOf(inst->operands.back()) == ir::Rep::I64;
    if (!onlyLocates(*inst) && !writesTag && inst->op != Op::Release) return nullptr;
  }
}

/// What passes may put between a failure and the op that records its site.
inline bool isOnlyCleanup(const ir::Inst& inst) {
  using ir::Op;
  return inst.op == Op::Retain || inst.op == Op::Release || inst.op == Op::Resume ||
         (inst.op != Op::CallExtern && !has(inst.op, ir::Terminator | ir::Opaque));
}

/// The site that a failure would add to the traceback, or -1.
inline int64_t siteOf(const ir::Function& function, const ConstantInsts& constants, const ir::Inst& failing) {
  if (failing.edges.empty()) return -1;
  llvm::SmallDenseMap<uint32_t, ir::ValueId> passed;
  auto origin = [&](ir::ValueId id) { return passed.lookup_or(id.index, id); };
  llvm::SmallDenseSet<uint32_t> seen;
  for (const ir::Edge* next = &failing.edges.front(); seen.insert(next->target.index).second;) {
    const ir::Block& block = function.blocks[next->target];
    for (auto [param, argument] : llvm::zip(block.params, next->arguments))
      passed[param.index] = origin(argument);
    const ir::Inst& first = *llvm::find_if_not(block.insts, isOnlyCleanup);
    if (first.op == ir::Op::Traceback) {
      const ir::Inst* site = constants[origin(first.operands[0])];
      return site ? site->imm : -1;
    }
    // The exception is handled or passed on as it is, so a later site would be another failure's.
    if (first.op != ir::Op::Jump) break;
    next = &first.edges.front();
  }
  return -1;
}

/// The values that an integer can have, given its rep and whether it is a constant.
inline ir::Range rangeOf(const ir::Function& function, const ConstantInsts& constants, ir::ValueId id) {
  ir::Range whole = function.repOf(id) == ir::Rep::I64 ? ir::Range::i64() : ir::Range::all();
  ir::Range range = constants[id] ? ir::Range::only(constants[id]->wideImmediate()) : function.rangeOf(id);
  // An i128 can be one below the least bound that a Range has.
  range.low = std::max(range.low, -ir::Range::kInfinity);
  range = range.meet(whole);
  return range.empty() ? whole : range;
}

} // namespace hasten::backend
