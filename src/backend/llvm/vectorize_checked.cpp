#include "backend/llvm/vectorize_checked.h"

#include "backend/llvm/wide_round.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace hasten::backend {
namespace {

/// Each pair of accesses that may overlap costs a test whenever the loop starts.
constexpr size_t kMostOverlapTests = 24;
/// The wide rounds have to cost at most this share of the plain ones.
constexpr double kMostCost = 0.9;
/// As TargetTransformInfo counts. It knows nothing of calls.
constexpr double kCostOfLibm = 30, kCostOfNumpyLoop = 80;

class CheckedLoop {
public:
  CheckedLoop(const StraightLoop& loop, llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
              VectorMath math)
      : loop_(loop), function_(function),
        evolution_(analyses.getResult<llvm::ScalarEvolutionAnalysis>(function)),
        aliases_(analyses.getResult<llvm::AAManager>(function)),
        costs_(analyses.getResult<llvm::TargetIRAnalysis>(function)),
        preheader_(loop.loop->getLoopPreheader()), expander_(evolution_, ""),
        front_(preheader_->getTerminator()), builder_(function.getContext()), start_{expand_, math} {
    builder_.SetCurrentDebugLocation(loop.loop->getLoopLatch()->getTerminator()->getDebugLoc());
  }

  /// It may leave unused instructions in the preheader, even when it gives false.
  bool run() {
    const auto vectorBits =
        costs_.getRegisterBitWidth(llvm::TargetTransformInfo::RGK_FixedWidthVector).getFixedValue();
    start_.math.limitTo(vectorBits);
    const unsigned lanes = vectorBits / widestLane(loop_, evolution_);
    const bool callsNumpy = llvm::any_of(loop_.steps, isNumpyLoop);
    // With a recurrence, more lanes only make more code.
    const unsigned width = callsNumpy ? 16 : loop_.recurrences.empty() ? 2 * lanes : lanes;
    const unsigned mostRounds = evolution_.getSmallConstantMaxTripCount(loop_.loop);
    if (lanes < 2 || (mostRounds != 0 && mostRounds <= width) || !testAccesses(width)) return false;

    llvm::Value* rounds = front_.CreateZExt(expand_(loop_.fullRounds), front_.getInt64Ty());
    limit_ =
        front_.CreateSelect(front_.CreateFreeze(isSafe_), front_.CreateFreeze(rounds), front_.getInt64(0));
    plain_ = addMeeting();
    resumeAt_ = llvm::PHINode::Create(builder_.getInt64Ty(), 3, "", plain_.block);
    const Meeting wide = addMeeting();
    firstWide_ = wide.phis[0];
    Meeting rest = addWideLoop(wide, width, 0);
    if (wideCost_ > kMostCost * width * costOf(loop_.steps)) return discard(), false;
    if (width >= 8) rest = addWideLoop(rest, width / (loop_.recurrences.empty() ? 4 : 2), 1);
    builder_.SetInsertPoint(rest.block);
    resumeAt_->addIncoming(builder_.getInt64(0), rest.block);
    goTo(plain_, rest.state());
    connect(wide);
    return true;
  }

private:
  using State = llvm::SmallVector<llvm::Value*>;

  /// A block whose phis are the number of the round, and then the recurrences.
  struct Meeting {
    llvm::BasicBlock* block;
    llvm::SmallVector<llvm::PHINode*> phis;
    State state() const { return {phis.begin(), phis.end()}; }
  };

  static bool isNumpyLoop(const llvm::Instruction* step) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(step);
    return call && call->getCalledOperand()->getName().starts_with("hasten_numpy_apply");
  }

  /// Worth gathering its operands into a vector for.
  bool isSlow(const llvm::Instruction* step) const {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(step);
    return step->getOpcode() == llvm::Instruction::FDiv || isNumpyLoop(step) ||
           (call && (call->getIntrinsicID() == llvm::Intrinsic::sqrt || start_.math.covers(*call)));
  }

  double costOf(llvm::ArrayRef<llvm::Instruction*> steps) const {
    double total = 0;
    for (const llvm::Instruction* step : steps) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(step);
      const llvm::InstructionCost cost =
          costs_.getInstructionCost(step, llvm::TargetTransformInfo::TCK_RecipThroughput);
      if (call && call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic)
        total += isNumpyLoop(step) ? kCostOfNumpyLoop : kCostOfLibm;
      else if (llvm::isa<llvm::BranchInst>(step))
        total += 1;
      else if (!llvm::isa<llvm::GetElementPtrInst>(step))
        total += cost.isValid() ? static_cast<double>(cost.getValue()) : kCostOfNumpyLoop;
    }
    return total;
  }

  // ---- What has to hold when the loop starts

  static int64_t sizeOf(llvm::Instruction* access) {
    return llvm::getLoadStoreType(access)->getScalarSizeInBits() / 8;
  }

  const llvm::SCEVAddRecExpr* moving(llvm::Instruction* access) const {
    const llvm::SCEV* address = loop_.address(access);
    return evolution_.isLoopInvariant(address, loop_.loop) ? nullptr
                                                           : llvm::cast<llvm::SCEVAddRecExpr>(address);
  }

  llvm::Value* firstAddress(llvm::Instruction* access) {
    const llvm::SCEV* first = moving(access) ? moving(access)->getStart() : loop_.address(access);
    return front_.CreatePtrToInt(expand_(first), front_.getInt64Ty());
  }

  void require(llvm::Value* condition) {
    isSafe_ = front_.CreateAnd(isSafe_, front_.CreateFreeze(condition));
  }

  /// The lowest byte that it touches in any round, and the one after the highest.
  std::pair<llvm::Value*, llvm::Value*> reachOf(llvm::Instruction* access) {
    llvm::Value* first = firstAddress(access);
    if (!moving(access)) return {first, front_.CreateAdd(first, front_.getInt64(sizeOf(access)))};
    llvm::Value* rounds = front_.CreateZExt(expand_(loop_.fullRounds), front_.getInt64Ty());
    llvm::Value* last =
        front_.CreateAdd(first, front_.CreateMul(rounds, expand_(moving(access)->getOperand(1))));
    llvm::Value* highest = front_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, first, last);
    return {front_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, first, last),
            front_.CreateAdd(highest, front_.getInt64(sizeOf(access)))};
  }

  /// All loads of the wide round come before all of its stores.
  void requireApart(llvm::Instruction* store, llvm::Instruction* other, bool isOtherFirst, unsigned width) {
    const bool isLoad = llvm::isa<llvm::LoadInst>(other);
    if (isLoad && !moving(other) && moving(store)) return start_.hazards.push_back({other, store});
    if (!start_.dense.contains(other) || !moving(store) || sizeOf(other) != sizeOf(store)) {
      const auto [storeStart, storeEnd] = reachOf(store);
      const auto [otherStart, otherEnd] = reachOf(other);
      return require(front_.CreateOr(front_.CreateICmpULE(storeEnd, otherStart),
                                     front_.CreateICmpULE(otherEnd, storeStart)));
    }
    const int64_t span = width * sizeOf(store), behind = isLoad ? sizeOf(store) : span;
    llvm::Value* ahead = front_.CreateSub(firstAddress(store), firstAddress(other));
    llvm::Value* isFar = front_.CreateICmpUGE(front_.CreateAdd(ahead, front_.getInt64(behind - 1)),
                                              front_.getInt64(span + behind - 1));
    require(isOtherFirst || !isLoad ? front_.CreateOr(isFar, front_.CreateIsNull(ahead)) : isFar);
    if (isLoad)
      mayRepeat_ = front_.CreateAnd(mayRepeat_, front_.CreateFreeze(front_.CreateICmpUGE(
                                                    front_.CreateAdd(ahead, front_.getInt64(span - 1)),
                                                    front_.getInt64(2 * span - 1))));
  }

  /// Decides which accesses are taken to be dense. False if a store cannot be.
  bool guessStrides(llvm::ArrayRef<llvm::Instruction*> accesses) {
    const auto knownStride = [&](llvm::Instruction* access) {
      return moving(access) ? llvm::dyn_cast<llvm::SCEVConstant>(moving(access)->getOperand(1)) : nullptr;
    };
    const bool hasSlowStep = llvm::any_of(loop_.steps, std::bind_front(&CheckedLoop::isSlow, this));
    // A stride that is not known is most often that along a row. But where others are known it may well be
    // that of a column, and a recurrence still gains then.
    const bool expectsColumns =
        !loop_.recurrences.empty() && (hasSlowStep || llvm::any_of(accesses, knownStride));
    for (llvm::Instruction* access : accesses) {
      if (!moving(access)) continue;
      const bool isStore = llvm::isa<llvm::StoreInst>(access);
      if (knownStride(access) ? knownStride(access)->getAPInt() == sizeOf(access)
                              : isStore || !expectsColumns)
        start_.dense.insert(access);
      else if (isStore)
        return false;
      else
        start_.usesVectors = loop_.recurrences.empty() || hasSlowStep;
    }
    if (!start_.usesVectors) start_.dense.remove_if(llvm::IsaPred<llvm::LoadInst>);
    return true;
  }

  /// False if they could never pass, or are too many.
  bool testAccesses(unsigned width) {
    isSafe_ = front_.getTrue();
    mayRepeat_ = front_.getInt1(loop_.recurrences.empty());
    const auto accesses = llvm::filter_to_vector(loop_.steps, llvm::IsaPred<llvm::LoadInst, llvm::StoreInst>);
    if (!guessStrides(accesses)) return false;
    for (llvm::Instruction* access : accesses)
      if (start_.dense.contains(access))
        require(front_.CreateICmpEQ(expand_(moving(access)->getOperand(1)), front_.getInt64(sizeOf(access))));

    const auto anywhereFrom = [](llvm::Instruction* access) {
      return llvm::MemoryLocation::getBeforeOrAfter(llvm::getLoadStorePointerOperand(access),
                                                    access->getAAMetadata());
    };
    size_t tests = 0;
    for (const auto [place, store] : llvm::enumerate(accesses))
      for (const auto [otherPlace, other] : llvm::enumerate(accesses)) {
        if (!llvm::isa<llvm::StoreInst>(store) ||
            (llvm::isa<llvm::StoreInst>(other) && otherPlace >= place) ||
            aliases_.isNoAlias(anywhereFrom(store), anywhereFrom(other)))
          continue;
        if (++tests > kMostOverlapTests || isSureToDepend(store, other, otherPlace < place, width))
          return false;
        requireApart(store, other, otherPlace < place, width);
      }
    return true;
  }

  bool isSureToDepend(llvm::Instruction* store, llvm::Instruction* load, bool isLoadFirst,
                      unsigned width) const {
    if (!moving(store) || !moving(load)) return loop_.address(store) == loop_.address(load);
    const auto ahead = evolution_.computeConstantDifference(moving(store), moving(load));
    return llvm::isa<llvm::LoadInst>(load) && ahead && ahead->ult(width * sizeOf(store)) &&
           !(isLoadFirst && ahead->isZero());
  }

  // ---- The new blocks

  llvm::BasicBlock* addBlock() {
    return added_.emplace_back(
        llvm::BasicBlock::Create(function_.getContext(), "", &function_, loop_.loop->getHeader()));
  }

  Meeting addMeeting() {
    Meeting meeting{addBlock()};
    builder_.SetInsertPoint(meeting.block);
    meeting.phis.push_back(builder_.CreatePHI(builder_.getInt64Ty(), 3));
    for (const llvm::PHINode* phi : loop_.recurrences)
      meeting.phis.push_back(builder_.CreatePHI(phi->getType(), 3));
    return meeting;
  }

  void bring(const Meeting& meeting, llvm::ArrayRef<llvm::Value*> state) {
    for (const auto [phi, value] : llvm::zip(meeting.phis, state))
      phi->addIncoming(value, builder_.GetInsertBlock());
  }

  llvm::BranchInst* goTo(const Meeting& meeting, llvm::ArrayRef<llvm::Value*> state) {
    bring(meeting, state);
    return builder_.CreateBr(meeting.block);
  }

  /// Gives where control goes once too few rounds are left.
  Meeting addWideLoop(const Meeting& front, unsigned width, size_t ordinal) {
    const Meeting head = addMeeting();
    const Meeting rest = addMeeting();
    llvm::BasicBlock* body = addBlock();
    llvm::BasicBlock* failed = addBlock();
    builder_.SetInsertPoint(front.block);
    goTo(head, front.state());
    builder_.SetInsertPoint(head.block);
    llvm::Value* first = head.phis[0];
    llvm::Value* next = builder_.CreateNUWAdd(first, builder_.getInt64(width));
    llvm::Value* goesOn = builder_.CreateICmpULE(next, limit_);
    if (ordinal == 1 && loop_.recurrences.empty()) {
      // The last few rounds are done together with some that are done already, which changes nothing unless
      // one of those left the usual way.
      llvm::Value* mayStepBack = builder_.CreateAnd(
          mayRepeat_,
          builder_.CreateICmpUGE(limit_, builder_.CreateAdd(firstWide_, builder_.getInt64(width))));
      goesOn =
          builder_.CreateOr(goesOn, builder_.CreateAnd(mayStepBack, builder_.CreateICmpULT(first, limit_)));
      next = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, next, limit_);
      first = builder_.CreateSub(next, builder_.getInt64(width));
    }
    bring(rest, head.state());
    builder_.CreateCondBr(goesOn, body, rest.block);

    builder_.SetInsertPoint(body);
    State state = writeWideRound(builder_, loop_, evolution_, start_, width, first,
                                 llvm::ArrayRef<llvm::Value*>(head.state()).drop_front(), failed);
    state.insert(state.begin(), next);
    goTo(head, state)->setMetadata(llvm::LLVMContext::MD_loop, finishedLoop());
    llvm::SmallVector<llvm::BasicBlock*> written;
    for (llvm::BasicBlock* block = body; block != failed; block = block->getNextNode()) {
      if (block != body) added_.push_back(block);
      written.push_back(block);
    }
    for (llvm::BasicBlock* block : llvm::reverse(written)) {
      for (llvm::Instruction& step : llvm::make_early_inc_range(llvm::reverse(*block)))
        if (llvm::isInstructionTriviallyDead(&step)) step.eraseFromParent();
      if (ordinal == 0) wideCost_ += costOf(llvm::to_vector(llvm::make_pointer_range(*block)));
    }
    builder_.SetInsertPoint(failed);
    resumeAt_->addIncoming(next, failed);
    goTo(plain_, head.state());
    return rest;
  }

  llvm::MDNode* finishedLoop() {
    llvm::LLVMContext& context = function_.getContext();
    llvm::MDNode* vectorized =
        llvm::MDNode::get(context, {llvm::MDString::get(context, "llvm.loop.isvectorized"),
                                    llvm::ConstantAsMetadata::get(builder_.getInt32(1))});
    llvm::MDNode* unrolled =
        llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable"));
    llvm::MDNode* id = llvm::MDNode::getDistinct(context, {nullptr, vectorized, unrolled});
    id->replaceOperandWith(0, id);
    return id;
  }

  void discard() {
    for (llvm::BasicBlock* block : added_) block->dropAllReferences();
    for (llvm::BasicBlock* block : added_) block->eraseFromParent();
  }

  /// Has the preheader lead to the wide loop, and the plain loop go back there after the rounds that failed.
  void connect(const Meeting& wide) {
    llvm::BasicBlock* header = loop_.loop->getHeader();
    llvm::BasicBlock* latch = loop_.loop->getLoopLatch();
    State first{builder_.getInt64(0)}, later;
    for (llvm::PHINode* phi : loop_.recurrences) {
      first.push_back(phi->getIncomingValueForBlock(preheader_));
      later.push_back(phi->getIncomingValueForBlock(latch));
    }
    builder_.SetInsertPoint(plain_.block);
    llvm::SmallVector<llvm::Value*> entering;
    for (llvm::PHINode& phi : header->phis()) {
      const auto* recurrence = llvm::find(loop_.recurrences, &phi);
      entering.push_back(recurrence != loop_.recurrences.end()
                             ? plain_.phis[1 + recurrence - loop_.recurrences.begin()]
                             : counterAt(builder_, start_, *loop_.counter(&phi), plain_.phis[0]));
    }
    builder_.CreateBr(header);

    llvm::BasicBlock* turn = addBlock();
    for (auto [phi, value] : llvm::zip(header->phis(), entering)) {
      phi.setIncomingValueForBlock(preheader_, value);
      phi.replaceIncomingBlockWith(preheader_, plain_.block);
      phi.replaceIncomingBlockWith(latch, turn);
    }
    latch->getTerminator()->replaceSuccessorWith(header, turn);
    latch->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
    preheader_->getTerminator()->replaceSuccessorWith(header, wide.block);
    builder_.SetInsertPoint(preheader_);
    bring(wide, first);

    auto* round = llvm::PHINode::Create(builder_.getInt64Ty(), 2, "", header->begin());
    builder_.SetInsertPoint(turn);
    later.insert(later.begin(), builder_.CreateAdd(round, builder_.getInt64(1)));
    round->addIncoming(plain_.phis[0], plain_.block);
    round->addIncoming(later[0], turn);
    llvm::BasicBlock* back = addBlock();
    builder_
        .CreateCondBr(builder_.CreateICmpEQ(later[0], resumeAt_), back, header,
                      llvm::MDBuilder(function_.getContext()).createUnlikelyBranchWeights())
        ->setMetadata(llvm::LLVMContext::MD_loop, finishedLoop());
    builder_.SetInsertPoint(back);
    goTo(wide, later);
  }

  const StraightLoop& loop_;
  llvm::Function& function_;
  llvm::ScalarEvolution& evolution_;
  llvm::AAResults& aliases_;
  const llvm::TargetTransformInfo& costs_;
  llvm::BasicBlock* const preheader_;
  llvm::SCEVExpander expander_;
  /// Writes at the end of the preheader.
  llvm::IRBuilder<> front_;
  llvm::IRBuilder<> builder_;
  const std::function<llvm::Value*(const llvm::SCEV*)> expand_ = [this](const llvm::SCEV* expression) {
    return expander_.expandCodeFor(expression, nullptr, preheader_->getTerminator());
  };
  LoopStart start_;

  llvm::Value* isSafe_ = nullptr;
  /// Whether doing the latest rounds again would store the same values.
  llvm::Value* mayRepeat_ = nullptr;
  /// The round from which all have been done by the wide loops.
  llvm::Value* firstWide_ = nullptr;
  /// How many rounds the wide loops may do.
  llvm::Value* limit_ = nullptr;
  /// The way into the loop as it was, and the round at which it goes back. 0 is never.
  Meeting plain_;
  llvm::PHINode* resumeAt_ = nullptr;
  llvm::SmallVector<llvm::BasicBlock*> added_;
  double wideCost_ = 0;
};

} // namespace

llvm::PreservedAnalyses VectorizeChecked::run(llvm::Function& function,
                                              llvm::FunctionAnalysisManager& analyses) const {
  llvm::SmallVector<llvm::BasicBlock*> headers;
  for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder())
    if (loop->isInnermost() && !llvm::getBooleanLoopAttribute(loop, "llvm.loop.isvectorized"))
      headers.push_back(loop->getHeader());
  for (llvm::BasicBlock* header : headers) {
    llvm::Loop* loop = analyses.getResult<llvm::LoopAnalysis>(function).getLoopFor(header);
    const auto straight =
        StraightLoop::find(*loop, analyses.getResult<llvm::ScalarEvolutionAnalysis>(function));
    if (straight && CheckedLoop(*straight, function, analyses, math_).run())
      analyses.invalidate(function, llvm::PreservedAnalyses::none());
  }
  return headers.empty() ? llvm::PreservedAnalyses::all() : llvm::PreservedAnalyses::none();
}

} // namespace hasten::backend
