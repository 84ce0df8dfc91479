#include "backend/llvm/straight_loop.h"

#include "backend/llvm/finite_tests.h"
#include "backend/llvm/hoist_checks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace hasten::backend {
namespace {

constexpr size_t kMostSteps = 250;

bool isNumber(const llvm::Type* type) {
  return type->isFloatTy() || type->isDoubleTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

/// True if running it for a round that a check would have ended does no harm.
bool isHarmless(const llvm::Instruction& step) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&step))
    return call->doesNotAccessMemory() || call->getCalledOperand()->getName() == "hasten_numpy_apply";
  return !step.mayReadFromMemory() && llvm::isSafeToSpeculativelyExecute(&step);
}

} // namespace

std::optional<StraightLoop> StraightLoop::find(llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  StraightLoop found(loop, evolution);
  llvm::SmallVector<llvm::Instruction*> all;
  if (!loop.getLoopPreheader() || !loop.getLoopLatch() || !found.followUsualWay(all) ||
      !found.keepNeeded(all))
    return std::nullopt;
  const auto isCheck = [](const llvm::Instruction* step) { return step->isTerminator(); };
  return llvm::any_of(found.steps, isCheck) ? std::optional(std::move(found)) : std::nullopt;
}

bool StraightLoop::isInvariantAfterStart(const llvm::SCEV* expression) const {
  return !llvm::isa<llvm::SCEVCouldNotCompute>(expression) && evolution_->isLoopInvariant(expression, loop) &&
         llvm::SCEVExpander(*evolution_, "")
             .isSafeToExpandAt(expression, loop->getLoopPreheader()->getTerminator());
}

bool StraightLoop::followUsualWay(llvm::SmallVectorImpl<llvm::Instruction*>& all) {
  fullRounds = nullptr;
  for (llvm::BasicBlock* block = loop->getHeader();;) {
    for (llvm::Instruction& step : *block)
      if (!llvm::isa<llvm::PHINode>(step) && !step.isTerminator()) all.push_back(&step);
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (!branch || all.size() > kMostSteps) return false;
    llvm::BasicBlock* next = branch->isConditional() ? usualSuccessor(*block) : branch->getSuccessor(0);
    if (!next && !fullRounds && loop->isLoopExiting(block)) {
      fullRounds = evolution_->getExitCount(loop, block);
      next = branch->getSuccessor(loop->contains(branch->getSuccessor(0)) ? 0 : 1);
    } else if (branch->isConditional()) {
      all.push_back(branch);
    }
    if (!next || !loop->contains(next)) return false;
    if (next == loop->getHeader()) break;
    if (!previous_.try_emplace(next, block).second) return false;
    block = next;
  }
  return fullRounds && isInvariantAfterStart(fullRounds) &&
         evolution_->getTypeSizeInBits(fullRounds->getType()) <= 64;
}

llvm::Value* StraightLoop::resolved(llvm::Value* value) const {
  for (llvm::PHINode* phi = nullptr;
       (phi = llvm::dyn_cast<llvm::PHINode>(value)) && previous_.contains(phi->getParent());)
    value = phi->getIncomingValueForBlock(previous_.lookup(phi->getParent()));
  return value;
}

const llvm::SCEVAddRecExpr* StraightLoop::counter(llvm::Value* value) const {
  if (!value->getType()->isPointerTy() && !(isNumber(value->getType()) && value->getType()->isIntegerTy()))
    return nullptr;
  const auto* moving = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution_->getSCEV(value));
  const bool isSteady = moving && moving->getLoop() == loop && moving->isAffine() &&
                        isInvariantAfterStart(moving->getStart()) &&
                        isInvariantAfterStart(moving->getOperand(1));
  return isSteady ? moving : nullptr;
}

const llvm::SCEV* StraightLoop::address(llvm::Instruction* access) const {
  llvm::Value* pointer = resolved(llvm::getLoadStorePointerOperand(access));
  if (const llvm::SCEV* moving = counter(pointer)) return moving;
  const llvm::SCEV* fixed = evolution_->getSCEV(pointer);
  return isInvariantAfterStart(fixed) ? fixed : nullptr;
}

bool StraightLoop::onlyTestsData(llvm::Value* condition) const {
  auto* test = llvm::dyn_cast<llvm::Instruction>(resolved(condition));
  if (!test || !loop->contains(test)) return false;
  if (test->getOperand(0)->getType()->isFloatingPointTy()) return true;
  if (llvm::isa<llvm::ICmpInst>(test))
    return llvm::isa<llvm::Constant>(test->getOperand(1)) && !loop->isLoopInvariant(test->getOperand(0)) &&
           !counter(test->getOperand(0));
  return test->getOperand(0)->getType()->isIntegerTy(1) &&
         llvm::all_of(test->operands(), [&](llvm::Value* part) {
           return llvm::isa<llvm::Constant>(part) || onlyTestsData(part);
         });
}

llvm::Instruction* StraightLoop::looseSumOf(llvm::PHINode* recurrence) const {
  auto* sum =
      llvm::dyn_cast<llvm::Instruction>(resolved(recurrence->getIncomingValueForBlock(loop->getLoopLatch())));
  if (!sum || sum->getOpcode() != llvm::Instruction::FAdd || !sum->hasAllowReassoc()) return nullptr;
  llvm::Value *a = resolved(sum->getOperand(0)), *b = resolved(sum->getOperand(1));
  return (a == recurrence && !serial.contains(b)) || (b == recurrence && !serial.contains(a)) ? sum : nullptr;
}

bool StraightLoop::hasOnlyLooseSums() const {
  llvm::SmallPtrSet<llvm::Value*, 4> sums;
  for (llvm::PHINode* recurrence : recurrences) sums.insert(looseSumOf(recurrence));
  if (sums.contains(nullptr)) return false;
  const auto isSumOrApart = [&](llvm::Value* value) {
    return value && (sums.contains(resolved(value)) || !serial.contains(resolved(value)));
  };
  return llvm::all_of(steps, [&](llvm::Instruction* step) {
    if (!serial.contains(step)) return true;
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(step))
      return isSumOrApart(store->getValueOperand()) && evolution_->isLoopInvariant(address(store), loop);
    if (!step->isTerminator()) return true;
    const Requirements required(passing(*step));
    return llvm::all_of(required.finite, isSumOrApart) && llvm::all_of(required.others, [&](Wanted other) {
             return !serial.contains(resolved(other.condition)) ||
                    (serial.contains(other.condition) && isSumOrApart(sufficientIfFinite(other)));
           });
  });
}

bool StraightLoop::keepNeeded(llvm::ArrayRef<llvm::Instruction*> all) {
  llvm::SmallPtrSet<llvm::Value*, 32> needed;
  for (llvm::PHINode& phi : loop->getHeader()->phis()) {
    if (counter(&phi)) continue;
    if (!isNumber(phi.getType())) return false;
    recurrences.push_back(&phi);
    serial.insert(&phi);
    needed.insert(resolved(phi.getIncomingValueForBlock(loop->getLoopLatch())));
  }
  for (llvm::Instruction* step : llvm::reverse(all)) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(step);
    auto* load = llvm::dyn_cast<llvm::LoadInst>(step);
    if ((store && !store->isSimple()) || (load && !load->isSimple())) return false;
    if (!store && step->mayHaveSideEffects() && !llvm::isAssumeLikeIntrinsic(step)) return false;
    if (!store && !step->isTerminator() && (!needed.contains(step) || counter(step))) continue;
    steps.push_back(step);
    if (store || load) {
      const llvm::SCEV* place = address(step);
      llvm::Type* type = llvm::getLoadStoreType(step);
      if (!place || !isNumber(type) || type->isIntegerTy(1)) return false;
      if (store) needed.insert(resolved(store->getValueOperand()));
      continue;
    }
    const bool hasTwoResults = llvm::isa<llvm::WithOverflowInst>(step);
    if (!step->isTerminator() && !((isNumber(step->getType()) || hasTwoResults) && isHarmless(*step)))
      return false;
    for (llvm::Value* operand : step->operands()) {
      if (operand->getType()->isPointerTy() && !loop->isLoopInvariant(resolved(operand))) return false;
      needed.insert(resolved(operand));
    }
  }
  std::ranges::reverse(steps);

  bool isUnsafeFromHere = false;
  for (llvm::Instruction* step : steps) {
    // A serial check is made after all of the loads.
    if (llvm::isa<llvm::LoadInst>(step) && isUnsafeFromHere) return false;
    if (llvm::none_of(step->operands(),
                      [&](llvm::Value* operand) { return serial.contains(resolved(operand)); }))
      continue;
    serial.insert(step);
    isUnsafeFromHere |= step->isTerminator() && !onlyTestsData(step->getOperand(0));
  }
  return true;
}

} // namespace hasten::backend
