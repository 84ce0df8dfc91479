#include "backend/llvm/shortcuts.h"

#include <llvm/IR/Constants.h>

namespace hasten::backend {

llvm::BranchInst* addShortcut(llvm::BranchInst& check, llvm::Value* condition, bool outcome,
                              llvm::BasicBlock* target, llvm::BasicBlock* source) {
  llvm::BasicBlock* block = check.getParent();
  llvm::BasicBlock* unsure = block->splitBasicBlock(&check);
  for (llvm::PHINode& phi : target->phis())
    phi.addIncoming(phi.getIncomingValueForBlock(source ? source : unsure), block);
  block->getTerminator()->eraseFromParent();
  auto* shortcut =
      llvm::BranchInst::Create(outcome ? target : unsure, outcome ? unsure : target, condition, block);
  shortcut->setDebugLoc(check.getDebugLoc());
  return shortcut;
}

llvm::CmpInst* loneComparison(llvm::BasicBlock& block) {
  auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&block.front());
  auto* branch = llvm::dyn_cast_or_null<llvm::BranchInst>(block.front().getNextNode());
  const bool isAlone = comparison && branch && branch->isConditional() &&
                       branch->getCondition() == comparison && comparison->hasOneUse() &&
                       branch->getSuccessor(0) != branch->getSuccessor(1);
  return isAlone ? comparison : nullptr;
}

llvm::Instruction* compareFirst(llvm::BranchInst& check, llvm::CmpInst& comparison, bool outcome) {
  llvm::BasicBlock* source = comparison.getParent();
  auto* branch = llvm::cast<llvm::BranchInst>(source->getTerminator());
  llvm::Instruction* early = comparison.clone();
  early->insertBefore(check.getIterator());
  addShortcut(check, early, outcome, branch->getSuccessor(outcome ? 0 : 1), source)
      ->copyMetadata(*branch, llvm::LLVMContext::MD_prof);
  return early;
}

} // namespace hasten::backend
