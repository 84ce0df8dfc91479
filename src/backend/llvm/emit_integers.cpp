// Integer arithmetic and comparison. Ranges choose the instructions and justify their flags.
#include "backend/llvm/emitter.h"

namespace hasten::backend {
namespace {

using ir::Op;

bool wraps(const ir::Inst& inst) { return inst.imm == 1; }

/// `hasten_int_add` for `int.add`.
std::string taggedSymbol(Op op) {
  return "hasten_int_" + std::string(info(op).text.substr(sizeof("int.") - 1));
}

} // namespace

llvm::Value* Emitter::word(ir::ValueId id) { return changeRep(integer(id), source_.repOf(id), ir::Rep::I64); }

llvm::Value* Emitter::arithmetic(const ir::Inst& inst) {
  if (source_.repOf(inst.result()) == ir::Rep::Tagged) return taggedArithmetic(inst);
  Integer a = integer(inst.operands[0]);
  Integer b = integer(inst.operands[1]);
  switch (inst.op) {
  case Op::IntFloorDivide:
  case Op::IntModulo: return floorDivision(inst, a, b);
  case Op::IntAnd: return builder_.CreateAnd(a.value, b.value);
  case Op::IntOr: return builder_.CreateOr(a.value, b.value);
  case Op::IntXor: return builder_.CreateXor(a.value, b.value);
  case Op::IntShiftLeft: return shiftLeft(inst, a, b);
  case Op::IntShiftRight:
    return a.nonNegative() ? builder_.CreateLShr(a.value, clampCount(b))
                           : builder_.CreateAShr(a.value, clampCount(b));
  default: return addOrMultiply(inst, a, b);
  }
}

llvm::Value* Emitter::taggedArithmetic(const ir::Inst& inst) {
  return callFallible(inst, taggedSymbol(inst.op), ir::Rep::Tagged, useAll(inst.operands));
}

llvm::Value* Emitter::addOrMultiply(const ir::Inst& inst, Integer a, Integer b) {
  if (!wraps(inst) && !inst.edges.empty()) {
    llvm::Intrinsic::ID checked = inst.op == Op::IntAdd        ? llvm::Intrinsic::sadd_with_overflow
                                  : inst.op == Op::IntSubtract ? llvm::Intrinsic::ssub_with_overflow
                                                               : llvm::Intrinsic::smul_with_overflow;
    llvm::Value* pair = builder_.CreateBinaryIntrinsic(checked, a.value, b.value);
    llvm::Value* result = builder_.CreateExtractValue(pair, 0);
    failIf(inst, builder_.CreateExtractValue(pair, 1));
    return result;
  }
  bool exact = !wraps(inst);
  bool natural = exact && a.nonNegative() && b.nonNegative();
  if (inst.op == Op::IntAdd) return builder_.CreateAdd(a.value, b.value, "", natural, exact);
  if (inst.op == Op::IntMultiply) return builder_.CreateMul(a.value, b.value, "", natural, exact);
  return builder_.CreateSub(a.value, b.value, "", natural && rangeOf(inst.result()).low >= 0, exact);
}

llvm::Value* Emitter::clampCount(Integer count) {
  if (count.range.high < count.bits()) return count.value;
  llvm::Value* most = llvm::ConstantInt::get(count.value->getType(), count.bits() - 1);
  return builder_.CreateSelect(builder_.CreateICmpULT(count.value, most), count.value, most);
}

llvm::Value* Emitter::shiftLeft(const ir::Inst& inst, Integer a, Integer count) {
  bool mayExceed = count.range.high >= a.bits();
  // Whatever is shifted by the width or more gives zero or does not fit, so the masked count will do.
  llvm::Value* amount = mayExceed ? builder_.CreateAnd(count.value, a.bits() - 1) : count.value;
  if (!wraps(inst) && inst.edges.empty())
    return builder_.CreateShl(a.value, amount, "", a.nonNegative(), true);

  llvm::Value* result = builder_.CreateShl(a.value, amount);
  if (mayExceed) {
    llvm::Value* inside = builder_.CreateICmpEQ(amount, count.value);
    result = builder_.CreateSelect(inside, result, llvm::Constant::getNullValue(result->getType()));
  }
  if (!wraps(inst)) failIf(inst, builder_.CreateICmpNE(builder_.CreateAShr(result, amount), a.value));
  return result;
}

llvm::Value* Emitter::compare(const ir::Inst& inst) {
  Integer a = integer(inst.operands[0]);
  Integer b = integer(inst.operands[1]);
  if (source_.repOf(inst.operands[0]) == ir::Rep::Tagged) {
    // Tagging keeps the order of small ints, and a big int never equals a small one.
    int smallCount = a.range.within(ir::Range::small()) + b.range.within(ir::Range::small());
    if (smallCount < (inst.op == Op::IntEqual ? 1 : 2))
      return callC(taggedSymbol(inst.op), unit_.i1, {a.value, b.value});
  }
  if (inst.op == Op::IntEqual) return builder_.CreateICmpEQ(a.value, b.value);
  if (inst.op == Op::IntBelow) return builder_.CreateICmpULT(a.value, b.value);
  return builder_.CreateICmpSLT(a.value, b.value);
}

} // namespace hasten::backend
