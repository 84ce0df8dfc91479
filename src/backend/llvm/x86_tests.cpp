#include "backend/llvm/x86_tests.h"

#include "backend/llvm/shortcuts.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>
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

void testConvertedInts(llvm::Function& function) {
  namespace pattern = llvm::PatternMatch;
  for (llvm::BasicBlock* block : llvm::to_vector(llvm::make_pointer_range(function))) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    llvm::CmpPredicate predicate;
    llvm::Value* number = nullptr;
    if (!branch || !branch->isConditional() ||
        !match(branch->getCondition(),
               m_FCmp(predicate, m_FAbs(pattern::m_Value(number)), pattern::m_SpecificFP(0x1p63))) ||
        !number->getType()->isDoubleTy() ||
        (predicate != llvm::FCmpInst::FCMP_OLT && predicate != llvm::FCmpInst::FCMP_UGE))
      continue;
    const bool fitsIfTrue = predicate == llvm::FCmpInst::FCMP_OLT;
    llvm::BasicBlock* fitting = branch->getSuccessor(fitsIfTrue ? 0 : 1);
    const auto conversion = llvm::find_if(*fitting, [&](const llvm::Instruction& step) {
      return llvm::isa<llvm::FPToSIInst>(step) && step.getOperand(0) == number &&
             step.getType()->isIntegerTy(64);
    });
    if (conversion == fitting->end() || !fitting->getSinglePredecessor()) continue;
    llvm::IRBuilder<> builder(branch);
    llvm::Value* converted = builder.CreateIntrinsic(
        llvm::Intrinsic::x86_sse2_cvttsd2si64,
        builder.CreateInsertElement(llvm::FixedVectorType::get(number->getType(), 2), number, uint64_t{0}));
    conversion->replaceAllUsesWith(converted);
    conversion->eraseFromParent();
    branch->setCondition(builder.CreateICmp(fitsIfTrue ? llvm::ICmpInst::ICMP_NE : llvm::ICmpInst::ICMP_EQ,
                                            converted, builder.getInt64(uint64_t{1} << 63)));
    // In `table[int(x)]` the bounds check is enough.
    llvm::CmpInst* bounds = loneComparison(*fitting);
    if (!bounds || !llvm::is_contained(bounds->operands(), converted)) continue;
    const bool isFirst = bounds->getOperand(0) == converted;
    const auto order = isFirst ? bounds->getPredicate() : bounds->getSwappedPredicate();
    if (order != llvm::ICmpInst::ICMP_ULT && order != llvm::ICmpInst::ICMP_UGE) continue;
    const unsigned place = isFirst ? 1 : 0;
    llvm::Value* length = builder.CreateAnd(bounds->getOperand(place), INT64_MAX);
    compareFirst(*branch, *bounds, order == llvm::ICmpInst::ICMP_ULT)->setOperand(place, length);
  }
}

} // namespace hasten::backend
