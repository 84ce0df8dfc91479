// `self.text += piece` takes linear time only if the text can grow in place, which the attribute's own
// reference would prevent. Where a slot is sure to be overwritten right after the append, it lets go just
// before.
#include "backend/llvm/emitter.h"

namespace hasten::backend {

using ir::Op;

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
