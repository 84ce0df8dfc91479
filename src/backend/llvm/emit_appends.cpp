// `self.text += piece` takes linear time only if the text can grow in place, which the attribute's own
// reference would prevent. Where a slot is sure to be overwritten right after the append, it lets go just
// before.
#include "backend/llvm/emitter.h"

namespace hasten::backend {
namespace {

using ir::Op;

/// What finds an element and checks its index. It can be done twice, and does not look at the element.
bool onlyLocates(const ir::Inst& inst) {
  constexpr std::array kOps = {Op::IntConstant, Op::IntAdd,  Op::IntRefine, Op::IntLess,
                               Op::IntBelow,    Op::BoolNot, Op::ListLength};
  return inst.op == Op::Check || (inst.edges.empty() && llvm::is_contained(kOps, inst.op));
}

/// The instruction that empties a slot only to drop its object, if nothing before it could see that slot.
const ir::Inst* findOverwrite(const ir::Function& function, const ir::Inst& append) {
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

} // namespace

void Emitter::unshareBeforeAppend(const ir::Inst& append) {
  const ir::Inst* overwrite = findOverwrite(source_, append);
  if (!overwrite) return;
  llvm::BasicBlock* after = newBlock();
  for (const ir::Inst* inst = &append + 1; inst != overwrite; ++inst) {
    if (inst->op == Op::Check) {
      llvm::BasicBlock* passed = newBlock();
      builder_.CreateCondBr(use(inst->operands[0]), passed, after);
      builder_.SetInsertPoint(passed);
    } else if (onlyLocates(*inst)) {
      emit(*inst);
    }
  }
  llvm::Value* slot = nullptr;
  if (overwrite->op == Op::StaticTake) {
    slot = unit_.staticSlot(ir::StaticId(overwrite->imm));
  } else {
    const ir::LayoutId layout(overwrite->imm);
    slot = offset(elementAddress(layout, use(overwrite->operands[0]), word(overwrite->operands[1])),
                  formatOf(unit_.source.layouts[layout]).offsets[overwrite->imm2]);
  }
  callC("hasten_text_unshare", unit_.voidType, {slot, use(append.operands[0]), use(append.operands[1])},
        NativeAccess::Possible);
  builder_.CreateBr(after);
  builder_.SetInsertPoint(after);
}

} // namespace hasten::backend
