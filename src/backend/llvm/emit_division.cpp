// Python's `//` and `%` on machine integers: the quotient rounds down, and the remainder has the divisor's
// sign.
#include "backend/llvm/emitter.h"

#include <llvm/IR/InlineAsm.h>

namespace hasten::backend {
namespace {

/// A range that holds ~x for each negative x in `range`, and x for the others.
ir::Range foldedRange(ir::Range range) {
  return range.bounded() ? ir::Range{0, std::max(range.high, ~range.low)} : ir::Range::atLeast(0);
}

ir::Range magnitudeRange(ir::Range range) { return {0, std::max(range.high, -range.low)}; }

} // namespace

llvm::Value* Emitter::floorDivision(const ir::Inst& inst, Integer a, Integer b) {
  DivisionPart part = inst.op == ir::Op::IntModulo ? DivisionPart::Remainder : DivisionPart::Quotient;
  if (auto* divisor = llvm::dyn_cast<llvm::ConstantInt>(b.value);
      divisor && !divisor->isNegative() && divisor->getValue().isPowerOf2()) {
    if (part == DivisionPart::Remainder) return builder_.CreateAnd(a.value, divisor->getValue() - 1);
    unsigned shift = divisor->getValue().logBase2();
    return a.nonNegative() ? builder_.CreateLShr(a.value, shift) : builder_.CreateAShr(a.value, shift);
  }
  if (b.nonNegative()) return divideByPositive(part, a, b);

  if (part == DivisionPart::Quotient && !inst.edges.empty()) {
    llvm::Value* least = builder_.getInt(llvm::APInt::getSignedMinValue(a.bits()));
    llvm::Value* isLeast = builder_.CreateICmpEQ(a.value, least);
    llvm::Value* byMinusOne =
        builder_.CreateICmpEQ(b.value, llvm::Constant::getAllOnesValue(least->getType()));
    failIf(inst, builder_.CreateAnd(isLeast, byMinusOne));
  }
  auto [quotient, remainder] = truncatingDivision(part, a, b);
  llvm::Value* inexact = builder_.CreateIsNotNull(remainder);
  llvm::Value* roundedUp =
      builder_.CreateAnd(inexact, builder_.CreateIsNeg(builder_.CreateXor(a.value, b.value)));
  if (part == DivisionPart::Quotient)
    return builder_.CreateSub(quotient, builder_.CreateZExt(roundedUp, quotient->getType()));
  return builder_.CreateSelect(roundedUp, builder_.CreateAdd(remainder, b.value), remainder);
}

/// For a negative `a`, a // b == ~(~a // b) and a % b == ~(~a % b) + b.
llvm::Value* Emitter::divideByPositive(DivisionPart part, Integer a, Integer b) {
  if (a.nonNegative()) return unsignedDivision(part, a, b);
  llvm::Value* sign = builder_.CreateAShr(a.value, a.bits() - 1);
  Integer folded{builder_.CreateXor(a.value, sign), foldedRange(a.range)};
  llvm::Value* result = builder_.CreateXor(unsignedDivision(part, folded, b), sign);
  if (part == DivisionPart::Quotient) return result;
  return builder_.CreateAdd(result, builder_.CreateAnd(b.value, sign));
}

/// C's quotient and remainder. When only the remainder is wanted, the quotient may be null and may overflow.
std::pair<llvm::Value*, llvm::Value*> Emitter::truncatingDivision(DivisionPart part, Integer a, Integer b) {
  if (a.bits() == 64) {
    if (part == DivisionPart::Quotient) {
      llvm::Value* quotient = builder_.CreateSDiv(a.value, b.value);
      return {quotient, builder_.CreateSRem(a.value, b.value)};
    }
    llvm::Value* divisor = b.value;
    // The processor traps on the least int modulo -1. Dividing by 1 leaves the same remainder.
    if (a.range.low == ir::Range::i64().low && b.range.contains(-1))
      divisor = builder_.CreateSelect(builder_.CreateICmpEQ(divisor, builder_.getInt64(-1)),
                                      builder_.getInt64(1), divisor);
    return {nullptr, builder_.CreateSRem(a.value, divisor)};
  }
  auto negateIf = [&](llvm::Value* sign, llvm::Value* value) {
    llvm::Value* negative = builder_.CreateIsNeg(sign);
    return builder_.CreateSelect(negative, builder_.CreateNeg(value), value);
  };
  Integer dividend{negateIf(a.value, a.value), magnitudeRange(a.range)};
  Integer divisor{negateIf(b.value, b.value), magnitudeRange(b.range)};
  llvm::Value* magnitude = unsignedDivision(DivisionPart::Quotient, dividend, divisor);
  llvm::Value* quotient = negateIf(builder_.CreateXor(a.value, b.value), magnitude);
  return {quotient, builder_.CreateSub(a.value, builder_.CreateMul(quotient, b.value))};
}

/// Divides at the least width that holds both operands.
llvm::Value* Emitter::unsignedDivision(DivisionPart part, Integer a, Integer b) {
  llvm::Type* type = a.value->getType();
  auto divideAs = [&](llvm::Type* narrow) {
    llvm::Value* dividend = builder_.CreateTrunc(a.value, narrow);
    llvm::Value* divisor = builder_.CreateTrunc(b.value, narrow);
    auto opcode = part == DivisionPart::Quotient ? llvm::Instruction::UDiv : llvm::Instruction::URem;
    return builder_.CreateZExt(builder_.CreateBinOp(opcode, dividend, divisor), type);
  };
  ir::Range both = a.range.join(b.range);
  if (both.within(ir::Range::unsignedBits(32))) return divideAs(unit_.i32);
  if (a.bits() == 64 || both.within(ir::Range::unsignedBits(64))) return divideAs(unit_.i64);

  // A 128-bit udiv or urem becomes a loop over the bits: see expandWideDivisions.
  auto bitByBit = [&] { return divideAs(type); };
  if (unit_.module.getTargetTriple().getArch() != llvm::Triple::x86_64) return bitByBit();
  auto byWord = [&] { return wideByWordDivision(part, a.value, builder_.CreateTrunc(b.value, unit_.i64)); };
  if (b.range.within(ir::Range::unsignedBits(64))) return byWord();
  return choose(builder_.CreateIsNotNull(highWord(b.value)), bitByBit, byWord);
}

/// x86-64 divides 128 bits by 64 provided that the quotient fits 64, as it does in `a * b % m` for reduced a
/// and b.
llvm::Value* Emitter::wideByWordDivision(DivisionPart part, llvm::Value* a, llvm::Value* divisor) {
  llvm::Value* high = highWord(a);
  llvm::Value* needsTwoSteps = builder_.CreateICmpUGE(high, divisor);
  llvm::Value* carried =
      choose(needsTwoSteps, [&] { return builder_.CreateURem(high, divisor); }, [&] { return high; });

  auto* type = llvm::FunctionType::get(llvm::StructType::get(unit_.i64, unit_.i64),
                                       {unit_.i64, unit_.i64, unit_.i64}, false);
  // It can trap, so it claims side effects: they keep the code generator from moving it above its guards.
  auto* divide = llvm::InlineAsm::get(type, "divq $4", "={ax},={dx},0,1,r,~{flags}", true);
  llvm::CallInst* step = builder_.CreateCall(divide, {builder_.CreateTrunc(a, unit_.i64), carried, divisor});
  step->setDoesNotAccessMemory();
  step->setDoesNotThrow();
  if (part == DivisionPart::Remainder)
    return builder_.CreateZExt(builder_.CreateExtractValue(step, 1), unit_.i128);

  llvm::Value* quotientLow = builder_.CreateExtractValue(step, 0);
  llvm::Value* quotientHigh = choose(
      needsTwoSteps, [&] { return builder_.CreateUDiv(high, divisor); },
      [&] { return builder_.getInt64(0); });
  return joinWords(quotientLow, quotientHigh);
}

} // namespace hasten::backend
