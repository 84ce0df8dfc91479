// Conversions among i64, i128, tagged ints and floats. A small int is tagged and untagged by shifts whose
// flags let LLVM cancel one against the other.
#include "backend/llvm/emitter.h"

namespace hasten::backend {

using ir::Range;
using ir::Rep;

llvm::Value* Emitter::convert(const ir::Inst& inst) {
  Integer from = integer(inst.operands[0]);
  Rep fromRep = source_.repOf(inst.operands[0]);
  Rep toRep = source_.repOf(inst.result());
  if (inst.imm == 1 || fromRep == toRep) return changeRep(from, fromRep, toRep);

  if (inst.edges.empty()) {
    if (Range both = from.range.meet(rangeOf(inst.result())); !both.empty()) from.range = both;
  } else if (fromRep == Rep::Tagged || toRep == Rep::Tagged) {
    if (!from.range.within(Range::small()))
      failIf(inst, fromRep == Rep::Tagged ? isBig(from.value) : exceeds(from.value, 63));
    from.range = Range::small();
  } else if (toRep == Rep::I64) {
    failIf(inst, exceeds(from.value, 64));
  }
  return changeRep(from, fromRep, toRep);
}

llvm::Value* Emitter::changeRep(Integer from, Rep fromRep, Rep toRep) {
  if (fromRep == toRep) return from.value;
  if (toRep == Rep::Tagged) return tag(from);
  if (fromRep == Rep::Tagged) return untag(from, unit_.typeOf(toRep));
  if (toRep == Rep::I64) return builder_.CreateTrunc(from.value, unit_.i64);
  return from.nonNegative() ? builder_.CreateZExt(from.value, unit_.i128)
                            : builder_.CreateSExt(from.value, unit_.i128);
}

llvm::Value* Emitter::tag(Integer from) {
  llvm::Value* low = builder_.CreateTrunc(from.value, unit_.i64);
  auto small = [&] { return builder_.CreateShl(low, 1, "", false, true); };
  if (from.range.within(Range::small())) return small();
  auto big = [&] {
    if (from.bits() == 64) return callC("hasten_int_from_i64", unit_.i64, low);
    return callC("hasten_int_from_i128", unit_.i64, {low, highWord(from.value)});
  };
  return choose(exceeds(from.value, 63), big, small);
}

llvm::Value* Emitter::untag(Integer from, llvm::Type* type) {
  auto small = [&] { return builder_.CreateSExt(builder_.CreateAShr(from.value, 1, "", true), type); };
  if (from.range.within(Range::small())) return small();
  auto big = [&]() -> llvm::Value* {
    llvm::Value* low = callC("hasten_int_to_i64", unit_.i64, from.value);
    return type == unit_.i64 ? low : joinWords(low, callC("hasten_int_high_i64", unit_.i64, from.value));
  };
  return choose(isBig(from.value), big, small);
}

llvm::Value* Emitter::isBig(llvm::Value* tagged) {
  return builder_.CreateIsNotNull(builder_.CreateAnd(tagged, 1));
}

/// True unless the value fits that many bits, with its sign.
llvm::Value* Emitter::exceeds(llvm::Value* value, int bits) {
  unsigned width = value->getType()->getIntegerBitWidth();
  // Unlike the comparison below, this needs no register for a large constant.
  if (width == 64 && bits == 63)
    return builder_.CreateExtractValue(
        builder_.CreateBinaryIntrinsic(llvm::Intrinsic::sadd_with_overflow, value, value), 1);
  llvm::Value* biased =
      builder_.CreateAdd(value, builder_.getInt(llvm::APInt::getOneBitSet(width, bits - 1)));
  return builder_.CreateICmpUGE(biased, builder_.getInt(llvm::APInt::getOneBitSet(width, bits)));
}

llvm::Value* Emitter::highWord(llvm::Value* wide) {
  return builder_.CreateTrunc(builder_.CreateLShr(wide, 64), unit_.i64);
}

llvm::Value* Emitter::joinWords(llvm::Value* low, llvm::Value* high) {
  llvm::Value* upper = builder_.CreateShl(builder_.CreateZExt(high, unit_.i128), 64);
  return builder_.CreateOr(upper, builder_.CreateZExt(low, unit_.i128));
}

llvm::Value* Emitter::toFloat(const ir::Inst& inst) {
  Integer from = integer(inst.operands[0]);
  Rep rep = source_.repOf(inst.operands[0]);
  if (from.range.within(Range::i64()))
    return builder_.CreateSIToFP(changeRep(from, rep, Rep::I64), unit_.f64);
  if (rep == Rep::I128) {
    if (!from.range.within(Range::unsignedBits(64))) return wideToFloat(from.value);
    return builder_.CreateUIToFP(builder_.CreateTrunc(from.value, unit_.i64), unit_.f64);
  }
  return choose(
      isBig(from.value), [&] { return callFallible(inst, "hasten_int_to_float", Rep::F64, from.value); },
      [&] { return builder_.CreateSIToFP(untag({from.value, Range::small()}, unit_.i64), unit_.f64); });
}

/// LLVM would call a library that the user may not have. The top 64 bits of the magnitude round as all of
/// them do, provided that the lowest is set whenever a bit below it was.
llvm::Value* Emitter::wideToFloat(llvm::Value* wide) {
  constexpr uint64_t kExponentBias = 1023, kFractionBits = 52;
  llvm::Value* negative = builder_.CreateIsNeg(wide);
  llvm::Value* magnitude = builder_.CreateSelect(negative, builder_.CreateNeg(wide), wide);
  llvm::Value* zeros =
      builder_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, highWord(magnitude), builder_.getFalse());
  llvm::Value* dropped = builder_.CreateSub(builder_.getInt64(64), zeros);
  llvm::Value* shift = builder_.CreateZExt(dropped, unit_.i128);
  llvm::Value* top = builder_.CreateLShr(magnitude, shift);
  llvm::Value* sticky =
      builder_.CreateZExt(builder_.CreateICmpNE(builder_.CreateShl(top, shift), magnitude), unit_.i64);
  llvm::Value* rounded =
      builder_.CreateUIToFP(builder_.CreateOr(builder_.CreateTrunc(top, unit_.i64), sticky), unit_.f64);
  llvm::Value* scale =
      builder_.CreateShl(builder_.CreateAdd(dropped, builder_.getInt64(kExponentBias)), kFractionBits);
  llvm::Value* result = builder_.CreateFMul(rounded, builder_.CreateBitCast(scale, unit_.f64));
  return builder_.CreateSelect(negative, builder_.CreateFNeg(result), result);
}

llvm::Value* Emitter::fromFloat(const ir::Inst& inst) {
  llvm::Value* from = use(inst.operands[0]);
  Rep rep = source_.repOf(inst.result());
  if (rep == Rep::Tagged) return callFallible(inst, "hasten_int_from_float", rep, from);
  HASTEN_ASSERT(rep == Rep::I64, "int.from_float gives an i128 in " + source_.name);
  if (!inst.edges.empty()) {
    // It takes one comparison if -2**63 is left to the general body too.
    llvm::Value* size = builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, from);
    failIf(inst, builder_.CreateFCmpUGE(size, llvm::ConstantFP::get(unit_.f64, 0x1p63)));
  }
  return builder_.CreateFPToSI(from, unit_.i64);
}

} // namespace hasten::backend
