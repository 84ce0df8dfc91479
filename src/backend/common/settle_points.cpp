#include "backend/common/settle_points.h"

namespace hasten::backend {

using ir::Op;

bool exposesTraceback(const ir::Module& module, const ir::Inst& inst) {
  switch (inst.op) {
  case Op::CallExtern: return mayRunPython(module.externs[ir::ExternId(inst.imm)]);
  // These run no Python code, or settle the traceback themselves when they do.
  case Op::Catch:
  case Op::EnterHandler:
  case Op::ExceptionMatches:
  case Op::LeaveHandler:
  case Op::Reraise:
  case Op::GetAttribute:
  case Op::JoinStrings: return false;
  default: return has(inst.op, ir::Runtime);
  }
}

llvm::DenseSet<const ir::Inst*> findSettlePoints(const ir::Module& module, const Plan& plan,
                                                 const ir::Function& function) {
  llvm::DenseSet<const ir::Inst*> points;
  std::vector<const ir::Inst*> work;
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts)
      if (inst.op == Op::Catch) work.push_back(&inst);

  llvm::DenseSet<const ir::Inst*> seen;
  while (!work.empty()) {
    const ir::Inst* inst = work.back();
    work.pop_back();
    if (!seen.insert(inst).second) continue;
    if (inst->op == Op::Return || inst->op == Op::Transfer || exposesTraceback(module, *inst) ||
        (inst->op == Op::CallFunction && plan[ir::FunctionId(inst->imm)].exposesTraceback)) {
      points.insert(inst);
    } else if (inst->op == Op::LeaveHandler) {
      // The exception dies here, unless it is passed on or something has kept it.
      const ir::Inst* next = inst + 1;
      if (next->op == Op::Release) ++next;
      if (next->op == Op::Reraise)
        work.push_back(next);
      else
        points.insert(inst + 1);
    } else {
      for (const ir::Edge& edge : inst->edges) work.push_back(&function.blocks[edge.target].insts.front());
      if (!has(inst->op, ir::Terminator)) work.push_back(inst + 1);
    }
  }
  return points;
}

} // namespace hasten::backend
