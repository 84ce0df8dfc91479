#include "backend/llvm/finite_tests.h"

#include "backend/llvm/hoist_checks.h"
#include "backend/llvm/shortcuts.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace hasten::backend {
namespace {

namespace pattern = llvm::PatternMatch;

/// The parts of a tree of `and` or of `or`, as the outcome needs all of them or any one.
void collectParts(Wanted wanted, bool needsAll, llvm::SmallVectorImpl<Wanted>& parts) {
  llvm::Value* negated = nullptr;
  if (match(wanted.condition, m_Not(pattern::m_Value(negated))))
    return collectParts({negated, !wanted.outcome}, needsAll, parts);
  auto* pair = llvm::dyn_cast<llvm::BinaryOperator>(wanted.condition);
  if (!pair ||
      pair->getOpcode() != (wanted.outcome == needsAll ? llvm::Instruction::And : llvm::Instruction::Or))
    return parts.push_back(wanted);
  for (llvm::Value* operand : pair->operands()) collectParts({operand, wanted.outcome}, needsAll, parts);
}

llvm::Value* exactlyIfFinite(Wanted wanted) {
  auto* test = llvm::dyn_cast<llvm::FCmpInst>(wanted.condition);
  llvm::Value* value = nullptr;
  const llvm::APFloat* bound = nullptr;
  if (!test || !match(test->getOperand(0), m_FAbs(pattern::m_Value(value))) ||
      !match(test->getOperand(1), pattern::m_APFloat(bound)) || bound->isNegative())
    return nullptr;
  const auto predicate = wanted.outcome ? test->getPredicate() : test->getInversePredicate();
  const bool isBelow = predicate == llvm::FCmpInst::FCMP_ONE || predicate == llvm::FCmpInst::FCMP_OLT;
  return (bound->isInfinity() && isBelow) || (bound->isLargest() && predicate == llvm::FCmpInst::FCMP_OLE)
             ? value
             : nullptr;
}

/// Adds the values that cannot be infinite or NaN without this one being so too.
void collectCarried(llvm::Value* value, llvm::SmallPtrSetImpl<llvm::Value*>& carried) {
  auto* step = llvm::dyn_cast<llvm::Instruction>(value);
  if (!step) return;
  unsigned count = 0;
  switch (step->getOpcode()) {
  case llvm::Instruction::FAdd:
  case llvm::Instruction::FSub:
  case llvm::Instruction::FMul: count = 2; break;
  case llvm::Instruction::FDiv:
  case llvm::Instruction::FNeg:
  case llvm::Instruction::FPExt:
  case llvm::Instruction::FPTrunc: count = 1; break;
  default: count = match(step, m_FAbs(pattern::m_Value())) || match(step, m_Sqrt(pattern::m_Value())) ? 1 : 0;
  }
  for (unsigned index = 0; index < count; ++index)
    if (carried.insert(step->getOperand(index)).second) collectCarried(step->getOperand(index), carried);
}

/// Has the check look at `value` first, and at its whole condition only if that is not finite.
void testFirst(llvm::BranchInst& check, llvm::BasicBlock* usual, llvm::Value* value) {
  llvm::IRBuilder<> builder(&check);
  addShortcut(check, anyNotFinite(builder, value).front(), false, usual)
      ->setMetadata(llvm::LLVMContext::MD_prof,
                    llvm::MDBuilder(check.getContext()).createUnlikelyBranchWeights());
}

bool isSumOfSquares(llvm::Value* value) {
  llvm::Value *a = nullptr, *b = nullptr;
  if (match(value, m_FMul(pattern::m_Value(a), pattern::m_Value(b)))) return a == b;
  return match(value, m_FAdd(pattern::m_Value(a), pattern::m_Value(b))) && a != b && isSumOfSquares(a) &&
         isSumOfSquares(b);
}

/// A sum of squares that is below a bound is finite:  while x * x + y * y <= 4.0
void useBoundOn(llvm::Value* value, llvm::BranchInst& check, llvm::BasicBlock* usual) {
  llvm::CmpInst* comparison = loneComparison(*usual);
  const llvm::APFloat* bound = nullptr;
  if (!comparison || comparison->getOperand(0) != value ||
      !match(comparison->getOperand(1), pattern::m_APFloat(bound)) || !bound->isFinite() ||
      !isSumOfSquares(value))
    return;
  for (const bool outcome : {true, false}) {
    const auto predicate = outcome ? comparison->getPredicate() : comparison->getInversePredicate();
    if (predicate == llvm::FCmpInst::FCMP_OLT || predicate == llvm::FCmpInst::FCMP_OLE)
      compareFirst(check, *comparison, outcome);
  }
}

} // namespace

Wanted passing(llvm::Instruction& check) {
  return {check.getOperand(0), usualSuccessor(*check.getParent()) == check.getSuccessor(0)};
}

Requirements::Requirements(Wanted whole) {
  llvm::SmallVector<Wanted> parts;
  collectParts(whole, true, parts);
  for (const Wanted part : parts)
    if (llvm::Value* value = exactlyIfFinite(part))
      finite.push_back(value);
    else
      others.push_back(part);
}

llvm::Value* sufficientIfFinite(Wanted wanted) {
  llvm::SmallVector<Wanted> parts;
  collectParts(wanted, false, parts);
  for (const Wanted part : parts)
    if (llvm::Value* value = exactlyIfFinite(part)) return value;
  return nullptr;
}

llvm::SmallVector<llvm::Value*> anyNotFinite(llvm::IRBuilderBase& builder,
                                             llvm::ArrayRef<llvm::Value*> values) {
  llvm::SmallSetVector<llvm::Value*, 8> narrow;
  for (llvm::Value* value : values)
    narrow.insert(llvm::isa<llvm::FPExtInst>(value) ? llvm::cast<llvm::User>(value)->getOperand(0) : value);
  llvm::SmallPtrSet<llvm::Value*, 32> carried;
  for (llvm::Value* value : narrow) collectCarried(value, carried);

  // x - x is zero or NaN, and stays so when it is multiplied by the others.
  llvm::SmallMapVector<llvm::Type*, llvm::Value*, 4> zeros;
  for (llvm::Value* value : narrow) {
    if (carried.contains(value)) continue;
    llvm::Value*& zero = zeros[value->getType()];
    zero = zero ? builder.CreateFMul(zero, value) : builder.CreateFSub(value, value);
  }
  llvm::SmallVector<llvm::Value*> conditions;
  for (const auto [type, zero] : zeros) conditions.push_back(builder.CreateFCmpUNO(zero, zero));
  return conditions;
}

llvm::PreservedAnalyses MergeFiniteTests::run(llvm::Function& function, llvm::FunctionAnalysisManager&) {
  bool hasChanged = false;
  for (llvm::BasicBlock* block : llvm::to_vector(llvm::make_pointer_range(function))) {
    llvm::BasicBlock* usual = usualSuccessor(*block);
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (!usual || !branch || branch->getSuccessor(0) == branch->getSuccessor(1)) continue;
    const Wanted passes = passing(*branch);
    const Requirements required(passes);
    if (!required.finite.empty()) {
      llvm::IRBuilder<> builder(branch);
      llvm::SmallVector<llvm::Value*> failures = anyNotFinite(builder, required.finite);
      for (const auto [condition, outcome] : required.others)
        failures.push_back(outcome ? builder.CreateNot(condition) : condition);
      branch->setCondition(builder.CreateOr(failures));
      if (passes.outcome) branch->swapSuccessors();
      if (required.finite.size() == 1 && required.others.empty())
        useBoundOn(required.finite[0], *branch, usual);
      hasChanged = true;
    } else if (llvm::Value* value = sufficientIfFinite(passes)) {
      testFirst(*branch, usual, value);
      hasChanged = true;
    }
  }
  return hasChanged ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
}

} // namespace hasten::backend
