#include "backend/llvm/narrow_integers.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace hasten::backend {
namespace {

/// Which of int32 and uint32 can hold a value.
struct Fit {
  bool isSigned = false, isUnsigned = false;
  explicit operator bool() const { return isSigned || isUnsigned; }
  Fit operator&(Fit other) const { return {isSigned && other.isSigned, isUnsigned && other.isUnsigned}; }
};

bool isWideInteger(const llvm::Value* value) { return value->getType()->isIntegerTy(64); }

class IntegerNarrower {
public:
  explicit IntegerNarrower(llvm::Function& function) : builder_(function.getContext()) {
    // A definition comes before its uses, but for those of phis.
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function))
      llvm::append_range(order_, llvm::make_pointer_range(*block));
  }

  /// All is asked before anything changes.
  void measure(llvm::ScalarEvolution& evolution) {
    const auto note = [&](llvm::Value* value) {
      if (!isWideInteger(value) || fits_.contains(value)) return;
      const llvm::SCEV* described = evolution.getSCEV(value);
      fits_[value] = {evolution.getSignedRange(described).getMinSignedBits() <= 32,
                      evolution.getUnsignedRange(described).getActiveBits() <= 32};
    };
    for (llvm::Instruction* instruction : order_) {
      note(instruction);
      // Of poison it gives any value, and `rebuild` sees to it that all of its uses get the same one that
      // fits.
      if (llvm::isa<llvm::FreezeInst>(instruction) && isWideInteger(instruction))
        fits_[instruction] = fits_.lookup(instruction->getOperand(0));
      if (llvm::isa<llvm::ICmpInst, llvm::BinaryOperator, llvm::CastInst, llvm::IntrinsicInst>(instruction))
        llvm::for_each(instruction->operand_values(), note);
    }
  }

  void rewrite() {
    for (llvm::Instruction* instruction : order_) {
      builder_.SetInsertPoint(instruction);
      if (!isWideInteger(instruction)) {
        if (llvm::Value* narrow = withNarrowOperands(*instruction))
          replacements_.emplace_back(instruction, narrow);
      } else if (llvm::Value* low = computeLow(*instruction)) {
        lows_[instruction] = low;
        rebuild(*instruction, low);
      } else if (llvm::Value* result = divideSigned(*instruction)) {
        replacements_.emplace_back(instruction, result);
      }
    }
    for (llvm::Instruction* instruction : order_)
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction); phi && lows_.contains(phi)) connect(*phi);
    for (const auto& [old, replacement] : replacements_) old->replaceAllUsesWith(replacement);
  }

private:
  Fit fitOfBoth(const llvm::Instruction& instruction) const {
    return fits_.lookup(instruction.getOperand(0)) & fits_.lookup(instruction.getOperand(1));
  }

  llvm::Value* lowOf(llvm::Value* value) {
    llvm::Value* known = lows_.lookup(value);
    return known ? known : builder_.CreateTrunc(value, builder_.getInt32Ty());
  }

  llvm::Value* onLows(llvm::Instruction& instruction, llvm::Instruction::BinaryOps opcode) {
    llvm::Value* left = lowOf(instruction.getOperand(0));
    return builder_.CreateBinOp(opcode, left, lowOf(instruction.getOperand(1)));
  }

  /// The lower half of a wide result. Null if that takes an upper one.
  llvm::Value* computeLow(llvm::Instruction& instruction) {
    using llvm::Instruction;
    const auto opcode = static_cast<Instruction::BinaryOps>(instruction.getOpcode());
    switch (instruction.getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Mul:
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor: return onLows(instruction, opcode);
    case Instruction::UDiv:
    case Instruction::URem: return fitOfBoth(instruction).isUnsigned ? onLows(instruction, opcode) : nullptr;
    case Instruction::Shl:
    case Instruction::AShr:
    case Instruction::LShr: return shiftLow(instruction);
    case Instruction::SExt:
    case Instruction::ZExt:
      return builder_.CreateIntCast(instruction.getOperand(0), builder_.getInt32Ty(),
                                    instruction.getOpcode() == Instruction::SExt);
    case Instruction::Select: {
      llvm::Value* whenTrue = lowOf(instruction.getOperand(1));
      return builder_.CreateSelect(instruction.getOperand(0), whenTrue, lowOf(instruction.getOperand(2)), "",
                                   &instruction);
    }
    case Instruction::Freeze:
      return fits_.lookup(&instruction) ? builder_.CreateFreeze(lowOf(instruction.getOperand(0))) : nullptr;
    // A phi that stayed would keep its own lower half alive beside the new one.
    case Instruction::PHI:
      return fits_.lookup(&instruction) ? builder_.CreatePHI(builder_.getInt32Ty(), 2) : nullptr;
    default: return extremeLow(instruction);
    }
  }

  llvm::Value* shiftLow(llvm::Instruction& shift) {
    using namespace llvm::PatternMatch;
    const llvm::APInt *count = nullptr, *raised = nullptr;
    llvm::Value* source = nullptr;
    if (!match(shift.getOperand(1), m_APInt(count)) || count->uge(64)) return nullptr;
    const uint64_t by = count->getZExtValue();
    if (shift.getOpcode() == llvm::Instruction::Shl)
      return by < 32 ? onLows(shift, llvm::Instruction::Shl) : nullptr;
    const bool isArithmetic = shift.getOpcode() == llvm::Instruction::AShr;
    const auto down = [&](llvm::Value* low, uint64_t places) {
      return places == 0    ? low
             : isArithmetic ? builder_.CreateAShr(low, places)
                            : builder_.CreateLShr(low, places);
    };
    // LLVM spells a wrap to int32 as a shift up and back.
    if (by >= 32 && match(shift.getOperand(0), m_Shl(m_Value(source), m_APInt(raised))) && raised->uge(32) &&
        raised->ult(64))
      return down(*raised == 32 ? lowOf(source)
                                : builder_.CreateShl(lowOf(source), raised->getZExtValue() - 32),
                  by - 32);
    const Fit fit = fits_.lookup(shift.getOperand(0));
    if (isArithmetic && fit.isSigned) return down(lowOf(shift.getOperand(0)), std::min<uint64_t>(by, 31));
    return !isArithmetic && fit.isUnsigned && by < 32 ? down(lowOf(shift.getOperand(0)), by) : nullptr;
  }

  llvm::Value* extremeLow(llvm::Instruction& instruction) {
    auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction);
    if (!extreme) return nullptr;
    llvm::Value* isLeft = compareLows(instruction, extreme->getPredicate());
    if (!isLeft) return nullptr;
    llvm::Value* left = lowOf(extreme->getLHS());
    return builder_.CreateSelect(isLeft, left, lowOf(extreme->getRHS()));
  }

  /// Extending by the sign keeps both orders, and extending with zeros makes them one.
  llvm::Value* compareLows(llvm::Instruction& instruction, llvm::CmpInst::Predicate predicate) {
    const Fit fit = fitOfBoth(instruction);
    if (!fit) return nullptr;
    llvm::Value* left = lowOf(instruction.getOperand(0));
    return builder_.CreateICmp(fit.isSigned ? predicate : llvm::ICmpInst::getUnsignedPredicate(predicate),
                               left, lowOf(instruction.getOperand(1)));
  }

  /// For an instruction whose result is not wide.
  llvm::Value* withNarrowOperands(llvm::Instruction& instruction) {
    if (auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction))
      return compareLows(instruction, comparison->getPredicate());
    if (!llvm::isa<llvm::CastInst>(instruction) || !isWideInteger(instruction.getOperand(0))) return nullptr;
    llvm::Value* wide = instruction.getOperand(0);
    llvm::Type* type = instruction.getType();
    if (llvm::isa<llvm::TruncInst>(instruction) && type->getIntegerBitWidth() <= 32 && lows_.contains(wide))
      return builder_.CreateTrunc(lowOf(wide), type);
    if (llvm::isa<llvm::SIToFPInst>(instruction) && fits_.lookup(wide).isSigned)
      return builder_.CreateSIToFP(lowOf(wide), type);
    if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(instruction) && fits_.lookup(wide).isUnsigned)
      return builder_.CreateUIToFP(lowOf(wide), type);
    return nullptr;
  }

  /// The least int32 divided by -1 would overflow, so that divisor becomes a negation.
  llvm::Value* divideSigned(llvm::Instruction& division) {
    const bool isQuotient = division.getOpcode() == llvm::Instruction::SDiv;
    if ((!isQuotient && division.getOpcode() != llvm::Instruction::SRem) || !fitOfBoth(division).isSigned)
      return nullptr;
    llvm::Value* dividend = lowOf(division.getOperand(0));
    llvm::Value* divisor = lowOf(division.getOperand(1));
    llvm::Value* negates = builder_.CreateICmpEQ(divisor, builder_.getInt32(-1));
    divisor = builder_.CreateSelect(negates, builder_.getInt32(1), divisor);
    if (!isQuotient)
      return builder_.CreateSExt(lows_[&division] = builder_.CreateSRem(dividend, divisor),
                                 division.getType());
    const auto withSign = [&](llvm::Value* value) {
      return builder_.CreateSelect(negates, builder_.CreateNeg(value), value);
    };
    llvm::Value* quotient = builder_.CreateSDiv(dividend, divisor);
    lows_[&division] = withSign(quotient);
    return withSign(builder_.CreateSExt(quotient, division.getType()));
  }

  void rebuild(llvm::Instruction& wide, llvm::Value* low) {
    const Fit fit = fits_.lookup(&wide);
    if (!fit || llvm::isa<llvm::CastInst>(wide)) return;
    if (llvm::isa<llvm::PHINode>(wide)) builder_.SetInsertPoint(wide.getParent()->getFirstInsertionPt());
    replacements_.emplace_back(&wide, builder_.CreateIntCast(low, wide.getType(), !fit.isUnsigned));
  }

  void connect(llvm::PHINode& wide) {
    auto* low = llvm::cast<llvm::PHINode>(lows_[&wide]);
    for (llvm::BasicBlock* block : wide.blocks()) {
      builder_.SetInsertPoint(block->getTerminator());
      // A block that comes twice has to bring the same value.
      const int earlier = low->getBasicBlockIndex(block);
      low->addIncoming(
          earlier >= 0 ? low->getIncomingValue(earlier) : lowOf(wide.getIncomingValueForBlock(block)), block);
    }
  }

  llvm::IRBuilder<> builder_;
  std::vector<llvm::Instruction*> order_;
  llvm::DenseMap<const llvm::Value*, Fit> fits_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> lows_;
  /// They are made last, so that until then each operand is one that has been measured.
  std::vector<std::pair<llvm::Instruction*, llvm::WeakTrackingVH>> replacements_;
};

} // namespace

llvm::PreservedAnalyses NarrowIntegers::run(llvm::Function& function,
                                            llvm::FunctionAnalysisManager& analyses) {
  IntegerNarrower narrower(function);
  narrower.measure(analyses.getResult<llvm::ScalarEvolutionAnalysis>(function));
  narrower.rewrite();
  return llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
}

} // namespace hasten::backend
