#include "backend/llvm/hoist_checks.h"

#include "backend/llvm/directives.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace hasten::backend {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// Copying a larger loop costs more compile time than its checks are likely to be worth.
constexpr size_t kMostInstructions = 600;
/// With so few rounds, the guards cost as much as the checks.
constexpr unsigned kFewRounds = 4;
constexpr uint64_t kLeastBias = 1000;

/// A condition, and the value that it almost always has.
struct Check {
  Use* condition;
  bool expected;
};

/// Separates the checks that earlier passes have joined into one branch.
void splitCheck(Check check, const Loop& loop, SmallVectorImpl<Check>& parts) {
  Value* condition = check.condition->get();
  if (loop.isLoopInvariant(condition)) return parts.push_back(check);
  auto* join = cast<Instruction>(condition);
  if (match(join, m_Xor(m_Value(), m_One())))
    return splitCheck({&join->getOperandUse(0), !check.expected}, loop, parts);
  if (!(check.expected ? match(join, m_LogicalAnd()) : match(join, m_LogicalOr())))
    return parts.push_back(check);
  // `a || b` can be written `select a, true, b`.
  unsigned second = isa<SelectInst>(join) && !check.expected ? 2 : 1;
  for (unsigned index : {0u, second}) splitCheck({&join->getOperandUse(index), check.expected}, loop, parts);
}

class LoopChecks {
public:
  LoopChecks(Loop& loop, Function& function, FunctionAnalysisManager& analyses)
      : loop_(loop), loops_(analyses.getResult<LoopAnalysis>(function)),
        dominators_(analyses.getResult<DominatorTreeAnalysis>(function)),
        evolution_(analyses.getResult<ScalarEvolutionAnalysis>(function)),
        aliases_(analyses.getResult<AAManager>(function)), builder_(function.getContext()) {}

  bool run() {
    if (!isWorthTrying()) return false;
    LoopBlocksRPO order(&loop_);
    order.perform(&loops_);
    // The walk has to meet each block after all that lead to it.
    if (containsIrreducibleCFG<BasicBlock*>(order, loops_)) return false;
    lastRound_ = evolution_.getExitCount(&loop_, loop_.getLoopLatch());
    if (none_of(loop_.blocks(), [&](BasicBlock* block) {
          return any_of(checksOf(*block), [&](Check check) { return canGuard(check, *block); });
        }))
      return false;

    copyLoop();
    for (BasicBlock* block : order) visit(*block);
    dominators_.recalculate(*loop_.getHeader()->getParent());
    evolution_.forgetAllLoops();
    return true;
  }

private:
  bool isWorthTrying() {
    if (!loop_.getLoopPreheader() || !loop_.getLoopLatch() || !loop_.isSafeToClone()) return false;
    size_t size = 0;
    for (BasicBlock* block : loop_.blocks())
      for (Instruction& instruction : *block) {
        ++size;
        if (instruction.mayWriteToMemory()) writers_.push_back(&instruction);
      }
    unsigned mostRounds = evolution_.getSmallConstantMaxTripCount(&loop_);
    return size <= kMostInstructions && (mostRounds == 0 || mostRounds > kFewRounds);
  }

  SmallVector<Check> checksOf(BasicBlock& block) const {
    SmallVector<Check> checks;
    if (BasicBlock* usual = usualSuccessor(block); usual && loop_.contains(usual)) {
      Instruction* branch = block.getTerminator();
      splitCheck({&branch->getOperandUse(0), usual == branch->getSuccessor(0)}, loop_, checks);
    }
    return checks;
  }

  // ---- What can be guarded

  const SCEVAddRecExpr* asCounter(Value* value) const {
    if (!value->getType()->isIntegerTy(64)) return nullptr;
    const auto* counter = dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(value));
    return counter && counter->getLoop() == &loop_ && counter->isAffine() ? counter : nullptr;
  }

  /// If the check passes for an interval of one counter's values, gives the operand that is that counter.
  Use* counterTestedBy(Check check) const {
    Instruction* test = nullptr;
    WithOverflowInst* arithmetic = nullptr;
    if (auto* comparison = dyn_cast<ICmpInst>(check.condition->get());
        comparison && comparison->isRelational())
      test = comparison;
    else if (!check.expected &&
             match(check.condition->get(), m_ExtractValue<1>(m_WithOverflowInst(arithmetic))))
      test = arithmetic->isSigned() ? arithmetic : nullptr;
    if (!test) return nullptr;
    for (unsigned side : {0, 1})
      if (asCounter(test->getOperand(side)) && loop_.isLoopInvariant(test->getOperand(1 - side)))
        return &test->getOperandUse(side);
    return nullptr;
  }

  bool canExpand(const SCEV* expression) const {
    return !isa<SCEVCouldNotCompute>(expression) &&
           evolution_.getTypeSizeInBits(expression->getType()) <= 64 &&
           SCEVExpander(evolution_, "")
               .isSafeToExpandAt(expression, loop_.getLoopPreheader()->getTerminator());
  }

  /// False under a test like `if j > 0:`, which is probably there because a check would otherwise fail.
  bool dependsOnlyOnData(BasicBlock& block) const {
    auto isData = [&](Value* value) { return !loop_.isLoopInvariant(value) && !asCounter(value); };
    for (BasicBlock* at = &block; !dominators_.dominates(at, loop_.getLoopLatch());) {
      at = dominators_.getNode(at)->getIDom()->getBlock();
      auto* branch = dyn_cast<BranchInst>(at->getTerminator());
      if (!branch) return false;
      if (branch->isUnconditional()) continue;
      if (BasicBlock* usual = usualSuccessor(*at)) {
        if (dominators_.dominates(usual, &block)) continue;
        return false;
      }
      auto* comparison = dyn_cast<CmpInst>(branch->getCondition());
      if (!comparison || none_of(comparison->operands(), isData)) return false;
    }
    return true;
  }

  bool canGuard(Check check, BasicBlock& block) const {
    if (isa<Constant>(check.condition->get()) || !dependsOnlyOnData(block)) return false;
    if (loop_.isLoopInvariant(check.condition->get())) return true;
    Use* operand = counterTestedBy(check);
    if (!operand) return false;
    const SCEVAddRecExpr* counter = asCounter(operand->get());
    return canExpand(lastRound_) && canExpand(counter->getStart()) &&
           canExpand(counter->getStepRecurrence(evolution_));
  }

  // ---- The copy and the guards

  void copyLoop() {
    formLCSSA(loop_, dominators_, &loops_, &evolution_);
    BasicBlock* fork = loop_.getLoopPreheader();
    BasicBlock* preheader = SplitBlock(fork, fork->getTerminator(), &dominators_, &loops_);
    ValueToValueMapTy copies;
    SmallVector<BasicBlock*> blocks;
    Loop* copy = cloneLoopWithPreheader(preheader, fork, &loop_, copies, "", &loops_, &dominators_, blocks);
    remapInstructionsInBlocks(blocks, copies);
    SmallVector<Loop::Edge> exits;
    loop_.getExitEdges(exits);
    for (auto [from, exit] : exits)
      for (PHINode& phi : exit->phis()) {
        Value* value = phi.getIncomingValueForBlock(from);
        Value* copied = copies.lookup(value);
        phi.addIncoming(copied ? copied : value, cast<BasicBlock>(copies[from]));
      }
    // The copy seldom runs, so it should not grow.
    addStringMetadataToLoop(copy, "llvm.loop.isvectorized", 1);
    copy->setLoopAlreadyUnrolled();
    fallback_ = cast<BasicBlock>(copies[preheader]);
    endWithGuard(*fork, builder_.getTrue());
  }

  void endWithGuard(BasicBlock& block, Value* passes) {
    auto* guard = BranchInst::Create(block.getSingleSuccessor(), fallback_, passes);
    guard->setMetadata(LLVMContext::MD_prof, MDBuilder(block.getContext()).createLikelyBranchWeights());
    ReplaceInstWithInst(block.getTerminator(), guard);
  }

  /// Computes it before the loop. It is frozen because the loop might never have needed it.
  Value* expand(const SCEV* expression) {
    Value* value = SCEVExpander(evolution_, "").expandCodeFor(expression, nullptr, builder_.GetInsertPoint());
    return builder_.CreateZExt(isa<ConstantInt>(value) ? value : builder_.CreateFreeze(value),
                               builder_.getInt64Ty());
  }

  /// True if the counter never wraps and the check passes for its first and last values.
  Value* passesThroughout(Check check, Use& operand) {
    const SCEVAddRecExpr* counter = asCounter(operand.get());
    if (!lastRoundValue_) lastRoundValue_ = expand(lastRound_);
    Value* passes = builder_.CreateIsNotNeg(lastRoundValue_);
    auto require = [&](Value* condition) { passes = builder_.CreateAnd(passes, condition); };
    auto exactly = [&](Intrinsic::ID operation, Value* a, Value* b) {
      Value* pair = builder_.CreateBinaryIntrinsic(operation, a, b);
      require(builder_.CreateNot(builder_.CreateExtractValue(pair, 1)));
      return builder_.CreateExtractValue(pair, 0);
    };
    Value* first = expand(counter->getStart());
    Value* distance = exactly(Intrinsic::smul_with_overflow, lastRoundValue_,
                              expand(counter->getStepRecurrence(evolution_)));
    for (Value* end : {first, exactly(Intrinsic::sadd_with_overflow, first, distance)}) {
      Instruction* test = builder_.Insert(cast<Instruction>(operand.getUser())->clone());
      test->dropPoisonGeneratingFlags();
      test->setOperand(operand.getOperandNo(), end);
      auto* comparison = dyn_cast<ICmpInst>(test);
      if (comparison && comparison->isUnsigned()) require(builder_.CreateIsNotNeg(end));
      Value* outcome = comparison ? test : builder_.CreateExtractValue(test, 1);
      require(check.expected ? outcome : builder_.CreateNot(outcome));
    }
    return passes;
  }

  void guard(Check check) {
    BasicBlock* block = loop_.getLoopPreheader();
    builder_.SetInsertPoint(block->getTerminator());
    Value* passes = check.condition->get();
    if (!loop_.isLoopInvariant(passes))
      passes = passesThroughout(check, *counterTestedBy(check));
    else if (!check.expected)
      passes = builder_.CreateNot(passes);
    passes = builder_.CreateFreeze(passes);
    SplitBlock(block, block->getTerminator(), &dominators_, &loops_);
    endWithGuard(*block, passes);
    check.condition->set(builder_.getInt1(check.expected));
  }

  // ---- The walk through the loop

  bool isInvariant(Instruction& instruction) const {
    if (isa<PHINode>(instruction) || instruction.isTerminator() || instruction.mayHaveSideEffects() ||
        !loop_.hasLoopInvariantOperands(&instruction))
      return false;
    if (!instruction.mayReadFromMemory()) return true;
    auto* load = dyn_cast<LoadInst>(&instruction);
    return load && none_of(writers_, [&](Instruction* writer) {
             return isModSet(aliases_.getModRefInfo(writer, MemoryLocation::get(load)));
           });
  }

  void hoistInvariants(BasicBlock& block, bool sureToRun) {
    for (Instruction& instruction : make_early_inc_range(block)) {
      if (!isInvariant(instruction) || !(sureToRun || isSafeToSpeculativelyExecute(&instruction))) continue;
      if (!sureToRun) instruction.dropUBImplyingAttrsAndMetadata();
      instruction.moveBefore(loop_.getLoopPreheader()->getTerminator()->getIterator());
      evolution_.forgetBlockAndLoopDispositions();
    }
  }

  /// Where a guard has ruled out all but one way in, a phi is just the value from that way.
  void simplifyPhis(BasicBlock& block, BasicBlock* from) {
    for (PHINode& phi : block.phis()) {
      Value* value = phi.getIncomingValueForBlock(from);
      if (!dominators_.dominates(value, &phi)) continue;
      evolution_.forgetValue(&phi);
      phi.replaceAllUsesWith(value);
    }
  }

  void visit(BasicBlock& block) {
    if (&block != loop_.getHeader()) {
      const auto& sources = waysIn_[&block];
      if (sources.empty()) return;
      if (sources.size() == 1) simplifyPhis(block, sources.front());
    }
    bool sureToRun =
        !mayHaveLeft_ && (&block == sureSuccessor_ || dominators_.dominates(&block, loop_.getLoopLatch()));
    hoistInvariants(block, sureToRun);

    SmallVector<Check> checks = checksOf(block);
    bool settled = !checks.empty();
    for (Check check : checks) {
      if (canGuard(check, block)) guard(check);
      settled &= check.condition->get() == builder_.getInt1(check.expected);
    }
    SmallVector<BasicBlock*, 2> next(successors(&block));
    if (settled) next = {usualSuccessor(block)};
    if (sureToRun && next.size() == 1) sureSuccessor_ = next.front();
    for (BasicBlock* successor : next) {
      waysIn_[successor].push_back(&block);
      mayHaveLeft_ |= !loop_.contains(successor);
    }
  }

  Loop& loop_;
  LoopInfo& loops_;
  DominatorTree& dominators_;
  ScalarEvolution& evolution_;
  AAResults& aliases_;
  IRBuilder<> builder_;

  SmallVector<Instruction*> writers_;
  /// Counting from 0. The loop may also leave sooner.
  const SCEV* lastRound_ = nullptr;
  Value* lastRoundValue_ = nullptr;
  /// The way into the copy.
  BasicBlock* fallback_ = nullptr;

  /// The predecessors that the guards leave possible.
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> waysIn_;
  BasicBlock* sureSuccessor_ = nullptr;
  /// A block visited so far can leave the loop, and what follows may rely on its test.
  bool mayHaveLeft_ = false;
};

} // namespace

BasicBlock* usualSuccessor(BasicBlock& block) {
  auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  uint64_t whenTrue = 0, whenFalse = 0;
  if (!branch || !branch->isConditional() || !extractBranchWeights(*branch, whenTrue, whenFalse))
    return nullptr;
  if (std::max(whenTrue, whenFalse) < kLeastBias * std::min(whenTrue, whenFalse)) return nullptr;
  return branch->getSuccessor(whenTrue > whenFalse ? 0 : 1);
}

PreservedAnalyses HoistChecks::run(Function& function, FunctionAnalysisManager& analyses) {
  if (function.hasFnAttribute(kPinsChecks)) return PreservedAnalyses::all();
  bool changed = false;
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (loop->isInnermost()) changed |= LoopChecks(*loop, function, analyses).run();
  return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace hasten::backend
