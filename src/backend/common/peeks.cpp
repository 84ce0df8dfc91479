#include "backend/common/peeks.h"

#include "ir/externs.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::backend {
namespace {

using ir::Inst;
using ir::Op;

class PeekFinder {
public:
  PeekFinder(const ir::Module& module, const ir::Function& function)
      : module_(module), function_(function), incoming_(function.blocks.size()) {
    for (const ir::Block& block : function.blocks)
      for (const Inst& inst : block.insts)
        for (const ir::Edge& edge : inst.edges) ++incoming_[edge.target];
  }

  /// False unless each path from `inst` drops the value or turns cold before anything could free it.
  bool follow(ir::ValueId value, const Inst* inst, Peeks& found) const {
    for (;; ++inst) {
      if (inst->op == Op::Release && inst->operands[0] == value) return found.uncounted.insert(inst).second;
      if (!onlyComputes(*inst, value)) return false;
      for (const ir::Edge& edge : inst->edges) {
        const ir::Block& target = function_.blocks[edge.target];
        if (target.cold)
          found.lateRetains[&edge] = value;
        else if (incoming_[edge.target] != 1 || llvm::is_contained(edge.arguments, value) ||
                 !follow(value, target.insts.data(), found))
          return false;
      }
      if (has(inst->op, ir::Terminator)) return !inst->edges.empty();
    }
  }

private:
  bool onlyComputes(const Inst& inst, ir::ValueId value) const {
    if (inst.op == Op::CallExtern) return !ir::needsGil(module_.externs[ir::ExternId(inst.imm)]);
    if (inst.op == Op::Retain || inst.op == Op::Release)
      return function_.repOf(inst.operands[0]) == ir::Rep::Tagged;
    return inst.op != Op::FixedGlobal && !has(inst.op, ir::Opaque | ir::Effect) &&
           (inst.op == Op::Is || !llvm::is_contained(inst.operands, value));
  }

  const ir::Module& module_;
  const ir::Function& function_;
  Table<ir::BlockId, size_t> incoming_;
};

} // namespace

Peeks findPeeks(const ir::Module& module, const ir::Function& function) {
  Peeks peeks;
  const PeekFinder finder(module, function);
  for (const ir::Block& block : function.blocks)
    for (const Inst& inst : block.insts) {
      if (block.cold || inst.op != Op::LookupGlobal) continue;
      Peeks found;
      if (!finder.follow(inst.result(), &inst + 1, found)) continue;
      peeks.uncounted.insert(&inst);
      peeks.uncounted.insert_range(found.uncounted);
      peeks.lateRetains.insert_range(found.lateRetains);
    }
  return peeks;
}

} // namespace hasten::backend
