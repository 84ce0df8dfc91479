#include "backend/llvm/zero_tests.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ProfDataUtils.h>

namespace hasten::backend {

void splitZeroTests(llvm::Function& function) {
  constexpr uint64_t kRareOneIn = 100;
  for (llvm::BasicBlock* block : llvm::to_vector(llvm::make_pointer_range(function))) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    auto* test =
        branch && branch->isConditional() ? llvm::dyn_cast<llvm::FCmpInst>(branch->getCondition()) : nullptr;
    uint64_t weights[2];
    if (!test || !test->hasOneUse() || !llvm::extractBranchWeights(*branch, weights[0], weights[1])) continue;
    const unsigned equal = test->getPredicate() == llvm::FCmpInst::FCMP_OEQ ? 0 : 1;
    if ((equal == 1 && test->getPredicate() != llvm::FCmpInst::FCMP_UNE) ||
        weights[equal] * kRareOneIn > weights[1 - equal])
      continue;
    llvm::BasicBlock* rare = branch->getSuccessor(equal);
    llvm::BasicBlock* usual = branch->getSuccessor(1 - equal);
    if (rare == usual) continue;
    llvm::BasicBlock* unsure = llvm::BasicBlock::Create(function.getContext(), "", &function);
    llvm::IRBuilder<> builder(unsure);
    builder.SetCurrentDebugLocation(branch->getDebugLoc());
    builder.CreateCondBr(builder.CreateFCmpUNO(test->getOperand(0), test->getOperand(1)), usual, rare);
    rare->replacePhiUsesWith(block, unsure);
    for (llvm::PHINode& phi : usual->phis()) phi.addIncoming(phi.getIncomingValueForBlock(block), unsure);
    branch->setSuccessor(equal, unsure);
    test->setPredicate(equal == 0 ? llvm::FCmpInst::FCMP_UEQ : llvm::FCmpInst::FCMP_ONE);
  }
}

} // namespace hasten::backend
