// A step becomes a vector operation where there is one. A step that depends on a recurrence is repeated for
// each lane in turn, so a sum is still taken in its order unless it is `fastmath`.
#include "backend/llvm/wide_round.h"

#include "backend/llvm/finite_tests.h"
#include "runtime/dtypes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace hasten::backend {
namespace {

using llvm::Instruction;
using llvm::Value;

/// The ints of generated code have 64 bits, but those that come from bytes need far fewer. The result is that
/// of the narrowest signed int that holds the value.
unsigned laneBits(Value* value, llvm::ScalarEvolution& evolution) {
  const unsigned declared = value->getType()->getScalarSizeInBits();
  if (!value->getType()->isIntegerTy() || declared <= 16) return declared;
  const unsigned needed = evolution.getSignedRange(evolution.getSCEV(value)).getMinSignedBits();
  return std::min(declared, needed <= 16 ? 16U : needed <= 32 ? 32U : 64U);
}

class RoundWriter {
public:
  RoundWriter(llvm::IRBuilder<>& builder, const StraightLoop& loop, llvm::ScalarEvolution& evolution,
              const LoopStart& start, unsigned width, Value* round, llvm::BasicBlock* failed)
      : builder_(builder), loop_(loop), evolution_(evolution), start_(start), width_(width), round_(round),
        failed_(failed) {}

  llvm::SmallVector<Value*> write(llvm::ArrayRef<Value*> recurrences) {
    for (const auto [load, store] : start_.hazards) checkHazard(load, store);
    for (Instruction* step : loop_.steps)
      if (!loop_.serial.contains(step) && !llvm::isa<llvm::StoreInst>(step)) writeStep(step);

    llvm::SmallVector<Value*> current(recurrences);
    if (start_.usesVectors && loop_.hasOnlyLooseSums())
      writeSums(current);
    else
      writeSerialSteps(current);
    leaveIfFailed();
    for (Instruction* step : loop_.steps)
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(step)) writeStore(store);
    return current;
  }

private:
  void writeSums(llvm::MutableArrayRef<Value*> current) {
    for (auto [phi, value] : llvm::zip(loop_.recurrences, current)) {
      Instruction* sum = loop_.looseSumOf(phi);
      Value* terms = vectorOf(sum->getOperand(loop_.resolved(sum->getOperand(0)) == phi ? 1 : 0));
      llvm::CallInst* gathered =
          builder_.CreateFAddReduce(llvm::ConstantFP::getNegativeZero(sum->getType()), terms);
      gathered->setHasAllowReassoc(true);
      value = lanesOf(sum)[width_ - 1] = builder_.CreateFAdd(value, gathered);
    }
    for (Instruction* step : loop_.steps)
      if (step->isTerminator() && loop_.serial.contains(step))
        noteCheck(step, [&](Value* value) {
          return loop_.serial.contains(loop_.resolved(value)) ? laneOf(value, width_ - 1) : vectorOf(value);
        });
  }

  void writeSerialSteps(llvm::MutableArrayRef<Value*> current) {
    for (unsigned lane = 0; lane < width_; ++lane) {
      for (const auto [phi, value] : llvm::zip(loop_.recurrences, current)) lanesOf(phi)[lane] = value;
      for (Instruction* step : loop_.steps)
        if (loop_.serial.contains(step) && !llvm::isa<llvm::StoreInst>(step)) writeLane(step, lane);
      for (auto [phi, value] : llvm::zip(loop_.recurrences, current))
        value = laneOf(phi->getIncomingValueForBlock(loop_.loop->getLoopLatch()), lane);
    }
  }

  llvm::VectorType* vectorType(llvm::Type* lane) const { return llvm::FixedVectorType::get(lane, width_); }
  Value* roundAt(unsigned lane) { return builder_.CreateAdd(round_, builder_.getInt64(lane)); }

  Value* firstAddress(Instruction* access) {
    const llvm::SCEV* address = loop_.address(access);
    if (evolution_.isLoopInvariant(address, loop_.loop)) return start_.expand(address);
    const auto& moving = *llvm::cast<llvm::SCEVAddRecExpr>(address);
    if (!start_.dense.contains(access)) return counterAt(builder_, start_, moving, round_);
    return builder_.CreateGEP(llvm::getLoadStoreType(access), start_.expand(moving.getStart()), round_);
  }

  // ---- Values, in whichever form a step needs

  llvm::SmallVector<Value*>& lanesOf(Value* value) {
    llvm::SmallVector<Value*>& lanes = lanes_[value];
    lanes.resize(width_);
    return lanes;
  }

  /// Null unless it is the same in every lane.
  Value* uniform(Value* value) const {
    value = loop_.resolved(value);
    return loop_.loop->isLoopInvariant(value) ? value : uniforms_.lookup(value);
  }

  Value* laneOf(Value* value, unsigned lane) {
    value = loop_.resolved(value);
    if (Value* same = uniform(value)) return same;
    if (Value* known = lanesOf(value)[lane]) return known;
    const llvm::SCEVAddRecExpr* counter = loop_.counter(value);
    Value* found = counter ? counterAt(builder_, start_, *counter, roundAt(lane))
                           : builder_.CreateExtractElement(vectors_.at(value), lane);
    if (found->getType() != value->getType()) found = builder_.CreateSExt(found, value->getType());
    return lanesOf(value)[lane] = found;
  }

  /// An int's lanes may be narrower than its type.
  Value* vectorOf(Value* value) {
    value = loop_.resolved(value);
    if (Value* known = vectors_.lookup(value)) return known;
    Value* built = llvm::PoisonValue::get(vectorType(value->getType()));
    if (Value* same = uniform(value)) {
      built = builder_.CreateVectorSplat(width_, same);
    } else if (const llvm::SCEVAddRecExpr* counter = loop_.counter(value)) {
      Value* stride = builder_.CreateVectorSplat(width_, start_.expand(counter->getOperand(1)));
      built = builder_.CreateAdd(builder_.CreateVectorSplat(width_, laneOf(value, 0)),
                                 builder_.CreateMul(builder_.CreateStepVector(built->getType()), stride));
    } else {
      for (unsigned lane = 0; lane < width_; ++lane)
        built = builder_.CreateInsertElement(built, laneOf(value, lane), lane);
    }
    return vectors_[value] = built;
  }

  Value* vectorOf(Value* value, unsigned bits) {
    Value* vector = vectorOf(value);
    return value->getType()->isIntegerTy()
               ? builder_.CreateSExtOrTrunc(vector, vectorType(builder_.getIntNTy(bits)))
               : vector;
  }

  Value* wholeVector(Value* value) { return vectorOf(value, value->getType()->getScalarSizeInBits()); }

  // ---- Checks

  void noteFailure(Value* fails) {
    // After a failed check, what follows may be poison.
    fails = builder_.CreateFreeze(fails);
    Value*& pending = fails->getType()->isVectorTy() ? failedLanes_ : failedOnce_;
    pending = pending ? builder_.CreateOr(pending, fails) : fails;
  }

  /// `formOf` gives what stands for a value of the loop here.
  void noteCheck(Instruction* branch, llvm::function_ref<Value*(Value*)> formOf) {
    const Requirements required(passing(*branch));
    for (Value* value : required.finite) finite_.push_back(formOf(value));
    for (const Wanted other : required.others)
      // A total is seldom infinite, and of all its lanes only the last then needs a test.
      if (Value* total = loop_.serial.contains(other.condition) ? sufficientIfFinite(other) : nullptr)
        finite_.push_back(formOf(total));
      else
        noteFailure(other.outcome ? builder_.CreateNot(formOf(other.condition)) : formOf(other.condition));
  }

  void leaveIfFailed() {
    for (Value* fails : anyNotFinite(builder_, std::exchange(finite_, {}))) noteFailure(fails);
    if (failedLanes_) noteFailure(builder_.CreateOrReduce(std::exchange(failedLanes_, nullptr)));
    guardsLoads_ = false;
    if (!failedOnce_) return;
    auto* passed = llvm::BasicBlock::Create(builder_.getContext(), "", failed_->getParent(), failed_);
    builder_.CreateCondBr(std::exchange(failedOnce_, nullptr), failed_, passed,
                          llvm::MDBuilder(builder_.getContext()).createUnlikelyBranchWeights());
    builder_.SetInsertPoint(passed);
  }

  void checkHazard(Instruction* load, Instruction* store) {
    const auto sizeOf = [](Instruction* access) {
      return llvm::getLoadStoreType(access)->getScalarSizeInBits() / 8;
    };
    const auto numberOf = [&](Instruction* access) {
      return builder_.CreatePtrToInt(firstAddress(access), builder_.getInt64Ty());
    };
    Value* lastByte = builder_.CreateAdd(numberOf(load), builder_.getInt64(sizeOf(load) - 1));
    noteFailure(builder_.CreateICmpULT(builder_.CreateSub(lastByte, numberOf(store)),
                                       builder_.getInt64(width_ * sizeOf(store) + sizeOf(load) - 1)));
  }

  // ---- Steps

  Value* copyOf(Instruction* step, llvm::function_ref<Value*(Value*)> operandFor) {
    Instruction* copy = step->clone();
    for (llvm::Use& operand : copy->operands()) operand.set(operandFor(operand.get()));
    copy->dropPoisonGeneratingAnnotations();
    copy->dropUBImplyingAttrsAndMetadata();
    return builder_.Insert(copy);
  }

  void writeLane(Instruction* step, unsigned lane) {
    const auto inLane = [&](Value* value) { return laneOf(value, lane); };
    if (step->isTerminator()) return noteCheck(step, inLane);
    Value* copy = copyOf(step, inLane);
    lanesOf(step)[lane] = copy;
  }

  void writeLoad(llvm::LoadInst* load) {
    const bool isFixed = evolution_.isLoopInvariant(loop_.address(load), loop_.loop);
    if (guardsLoads_ || isFixed) leaveIfFailed();
    Value* address = firstAddress(load);
    const auto read = [&](llvm::Type* type) {
      llvm::LoadInst* copy = builder_.CreateAlignedLoad(type, address, load->getAlign());
      copy->setAAMetadata(load->getAAMetadata());
      return copy;
    };
    if (isFixed) {
      uniforms_[load] = read(load->getType());
    } else if (start_.dense.contains(load)) {
      vectors_[load] = read(vectorType(load->getType()));
    } else {
      Value* stride = start_.expand(llvm::cast<llvm::SCEVAddRecExpr>(loop_.address(load))->getOperand(1));
      for (Value*& lane : lanesOf(load)) {
        lane = read(load->getType());
        address = builder_.CreatePtrAdd(address, stride);
      }
    }
  }

  void writeStore(llvm::StoreInst* store) {
    const auto write = [&](Value* value, bool isVolatile) {
      builder_.CreateAlignedStore(value, firstAddress(store), store->getAlign(), isVolatile)
          ->setAAMetadata(store->getAAMetadata());
    };
    if (!start_.dense.contains(store)) return write(laneOf(store->getValueOperand(), width_ - 1), false);
    Value* lanes = wholeVector(store->getValueOperand());
    // Or `a[i] = min(a[i], x)` would become a masked store, which some processors take very slowly.
    write(lanes, llvm::isa<llvm::SelectInst>(lanes));
  }

  void writeStep(Instruction* step) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(step)) return writeLoad(load);
    if (step->isTerminator()) {
      guardsLoads_ |= !loop_.onlyTestsData(step->getOperand(0));
      if (start_.usesVectors)
        return noteCheck(step,
                         [&](Value* value) { return uniform(value) ? uniform(value) : vectorOf(value); });
    }
    if (!step->isTerminator() &&
        llvm::all_of(step->operands(), [&](Value* operand) { return uniform(operand); })) {
      Value* copy = copyOf(step, [&](Value* operand) { return uniform(operand); });
      uniforms_[step] = copy;
    } else if (Value* wide = start_.usesVectors ? widened(step) : nullptr) {
      if (auto* made = llvm::dyn_cast<Instruction>(wide);
          made && llvm::isa<llvm::FPMathOperator>(made) && llvm::isa<llvm::FPMathOperator>(step))
        made->copyFastMathFlags(step);
      vectors_[step] = wide;
    } else {
      for (unsigned lane = 0; lane < width_; ++lane) writeLane(step, lane);
    }
  }

  /// Null if it has to be done lane by lane.
  Value* widened(Instruction* step) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(step)) return widenedCall(call);
    if (llvm::isa<llvm::ExtractValueInst>(step)) {
      Value* pair = vectors_.lookup(loop_.resolved(step->getOperand(0)));
      return pair ? builder_.CreateExtractValue(pair, llvm::cast<llvm::ExtractValueInst>(step)->getIndices())
                  : nullptr;
    }
    if (llvm::isa<llvm::SelectInst>(step)) {
      const unsigned bits = laneBits(step, evolution_);
      Value* condition = vectorOf(step->getOperand(0));
      Value* ifTrue = vectorOf(step->getOperand(1), bits);
      return builder_.CreateSelect(condition, ifTrue, vectorOf(step->getOperand(2), bits));
    }
    if (llvm::isa<llvm::FreezeInst>(step)) return builder_.CreateFreeze(wholeVector(step->getOperand(0)));
    if (auto* cast = llvm::dyn_cast<llvm::CastInst>(step)) return widenedCast(cast);
    if (llvm::isa<llvm::UnaryOperator>(step)) return builder_.CreateFNeg(vectorOf(step->getOperand(0)));
    if (!llvm::isa<llvm::BinaryOperator, llvm::CmpInst>(step)) return nullptr;

    // Comparing sign-extended ints gives the same answer at any width, and the others work on the low bits.
    auto* comparison = llvm::dyn_cast<llvm::CmpInst>(step);
    unsigned bits = step->getOperand(0)->getType()->getScalarSizeInBits();
    if (comparison)
      bits = std::max(laneBits(step->getOperand(0), evolution_), laneBits(step->getOperand(1), evolution_));
    else if (!step->isShift() && !step->isIntDivRem())
      bits = laneBits(step, evolution_);
    Value* a = vectorOf(step->getOperand(0), bits);
    Value* b = vectorOf(step->getOperand(1), bits);
    return comparison ? builder_.CreateCmp(comparison->getPredicate(), a, b)
                      : builder_.CreateBinOp(llvm::cast<llvm::BinaryOperator>(step)->getOpcode(), a, b);
  }

  Value* widenedCast(llvm::CastInst* cast) {
    Value* source = cast->getOperand(0);
    if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(cast))
      return builder_.CreateIntCast(wholeVector(source),
                                    vectorType(builder_.getIntNTy(laneBits(cast, evolution_))),
                                    llvm::isa<llvm::SExtInst>(cast));
    if (llvm::isa<llvm::TruncInst>(cast)) return vectorOf(source, cast->getType()->getIntegerBitWidth());
    return builder_.CreateCast(cast->getOpcode(),
                               llvm::isa<llvm::SIToFPInst>(cast) ? vectorOf(source) : wholeVector(source),
                               vectorType(cast->getType()));
  }

  Value* widenedCall(llvm::CallInst* call) {
    if (call->getCalledOperand()->getName() == "hasten_numpy_apply") return appliedToLanes(call);
    if (start_.math.covers(*call))
      return start_.math.write(builder_, *call, llvm::map_to_vector(call->args(), [&](Value* argument) {
                                 return vectorOf(argument);
                               }));
    const llvm::Intrinsic::ID id = call->getIntrinsicID();
    const bool isCheckedSum =
        id == llvm::Intrinsic::sadd_with_overflow || id == llvm::Intrinsic::ssub_with_overflow;
    if (!isCheckedSum && (!llvm::isTriviallyVectorizable(id) || call->getType()->isStructTy()))
      return nullptr;
    llvm::SmallVector<Value*> arguments;
    for (const auto [index, argument] : llvm::enumerate(call->args()))
      arguments.push_back(llvm::isVectorIntrinsicWithScalarOpAtArg(id, index, nullptr)
                              ? argument.get()
                              : wholeVector(argument));
    return isCheckedSum ? builder_.CreateBinaryIntrinsic(id, arguments[0], arguments[1])
                        : builder_.CreateIntrinsic(vectorType(call->getType()), id, arguments);
  }

  /// NumPy's loop costs little more for several numbers than for one.
  Value* appliedToLanes(llvm::CallInst* call) {
    Value* name = uniform(call->getArgOperand(0));
    auto* dtype = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(1));
    if (!name || !dtype) return nullptr;
    llvm::BasicBlock& entry = failed_->getParent()->getEntryBlock();
    llvm::Type* lanes =
        vectorType(dtype->equalsInt(numpy::kFloat64) ? builder_.getDoubleTy() : builder_.getFloatTy());
    llvm::Type* row = llvm::ArrayType::get(builder_.getInt8Ty(), numpy::kLaneRowBytes);
    llvm::AllocaInst* rows =
        llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(llvm::ArrayType::get(row, 3));
    const llvm::Align aligned(16);
    rows->setAlignment(aligned);
    for (const unsigned index : {0, 1})
      builder_.CreateAlignedStore(builder_.CreateFPTrunc(vectorOf(call->getArgOperand(2 + index)), lanes),
                                  builder_.CreateConstGEP1_32(row, rows, index), aligned);
    llvm::Type *pointer = builder_.getPtrTy(), *word = builder_.getInt64Ty();
    llvm::FunctionCallee callee = entry.getModule()->getOrInsertFunction(
        "hasten_numpy_apply_to_lanes", builder_.getVoidTy(), pointer, word, word, pointer);
    llvm::cast<llvm::Function>(callee.getCallee())->setVisibility(llvm::Function::HiddenVisibility);
    builder_.CreateCall(callee, {name, dtype, builder_.getInt64(width_), rows})->setDoesNotThrow();
    return builder_.CreateFPExt(
        builder_.CreateAlignedLoad(lanes, builder_.CreateConstGEP1_32(row, rows, 2), aligned),
        vectorType(builder_.getDoubleTy()));
  }

  llvm::IRBuilder<>& builder_;
  const StraightLoop& loop_;
  llvm::ScalarEvolution& evolution_;
  const LoopStart& start_;
  const unsigned width_;
  Value* const round_;
  llvm::BasicBlock* const failed_;

  llvm::DenseMap<Value*, Value*> uniforms_;
  llvm::DenseMap<Value*, Value*> vectors_;
  llvm::DenseMap<Value*, llvm::SmallVector<Value*>> lanes_;
  /// The checks since the last branch to `failed_`.
  Value* failedLanes_ = nullptr;
  Value* failedOnce_ = nullptr;
  llvm::SmallVector<Value*> finite_;
  bool guardsLoads_ = false;
};

} // namespace

Value* counterAt(llvm::IRBuilderBase& builder, const LoopStart& start, const llvm::SCEVAddRecExpr& counter,
                 Value* round) {
  Value* first = start.expand(counter.getStart());
  Value* stride = start.expand(counter.getOperand(1));
  Value* distance = builder.CreateMul(builder.CreateZExtOrTrunc(round, stride->getType()), stride);
  return first->getType()->isPointerTy() ? builder.CreatePtrAdd(first, distance)
                                         : builder.CreateAdd(first, distance);
}

unsigned widestLane(const StraightLoop& loop, llvm::ScalarEvolution& evolution) {
  unsigned widest = 16;
  for (Instruction* step : loop.steps)
    if (llvm::isa<llvm::LoadInst, llvm::BinaryOperator>(step) && !loop.serial.contains(step))
      widest = std::max(widest, laneBits(step, evolution));
  return widest;
}

llvm::SmallVector<Value*> writeWideRound(llvm::IRBuilder<>& builder, const StraightLoop& loop,
                                         llvm::ScalarEvolution& evolution, const LoopStart& start,
                                         unsigned width, Value* round, llvm::ArrayRef<Value*> recurrences,
                                         llvm::BasicBlock* failed) {
  return RoundWriter(builder, loop, evolution, start, width, round, failed).write(recurrences);
}

} // namespace hasten::backend
