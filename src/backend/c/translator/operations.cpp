#include "backend/c/translator/function_translator.h"

#include <llvm/IR/Operator.h>

namespace hasten::backend::c {

using llvm::Instruction;

Expr FunctionTranslator::fitted(Expr value, llvm::Type* type) {
  const unsigned bits = type->getIntegerBitWidth(), held = heldBits(type);
  if (bits == 1) return comparison(binary(std::move(value), "&", number(1)), "!=", number(0));
  value = cast(symbols_.typeOf(type), std::move(value));
  if (bits == held) return value;
  return cast(symbols_.typeOf(type),
              binary(value, "&", integerLiteral(llvm::APInt::getLowBitsSet(held, bits))));
}

Expr FunctionTranslator::promoted(const llvm::Value* value) {
  return heldBits(value->getType()) < 32 ? cast("uint32_t", use(value)) : use(value);
}

Expr FunctionTranslator::asSigned(const llvm::Value* value) {
  if (value->getType()->isPointerTy()) return cast("intptr_t", use(value));
  const unsigned bits = value->getType()->getIntegerBitWidth(), held = heldBits(value->getType());
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(value); known && bits <= 64)
    return number(known->getSExtValue());
  if (bits == held) return cast(integerType(held, true), use(value));
  const Expr spare = number(held - bits);
  return binary(cast(integerType(held, true), binary(promoted(value), "<<", spare)), ">>", spare);
}

Expr FunctionTranslator::integerArithmetic(const llvm::Operator& operation) {
  const llvm::Value *a = operation.getOperand(0), *b = operation.getOperand(1);
  llvm::Type* type = a->getType();
  const unsigned held = heldBits(type);
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(b);
  const bool isExact = held >= 32 && type->getIntegerBitWidth() == held;
  const auto result = [&](const char* op, Expr right) {
    Expr value = binary(promoted(a), op, std::move(right));
    return isExact ? value : fitted(value, type);
  };
  const auto count = [&] { return known ? use(b) : binary(use(b), "&", number(held - 1)); };
  const auto signedResult = [&](const char* op, Expr right) {
    Expr left = llvm::isa<llvm::Constant>(a) ? cast(integerType(held, true), asSigned(a)) : asSigned(a);
    return fitted(binary(std::move(left), op, std::move(right)), type);
  };
  const bool isBool = type->isIntegerTy(1);
  switch (operation.getOpcode()) {
  case Instruction::Add:
    return known && known->isNegative() && !isBool ? result("-", integerLiteral(-known->getValue()))
                                                   : result("+", use(b));
  case Instruction::Sub: return result("-", use(b));
  case Instruction::Mul: return result("*", use(b));
  case Instruction::UDiv: return result("/", use(b));
  case Instruction::URem: return result("%", use(b));
  case Instruction::SDiv: return signedResult("/", asSigned(b));
  case Instruction::SRem: return signedResult("%", asSigned(b));
  case Instruction::Shl: return result("<<", count());
  case Instruction::LShr: return result(">>", count());
  case Instruction::AShr: return signedResult(">>", count());
  case Instruction::And: return isBool ? binary(use(a), "&&", use(b)) : result("&", use(b));
  case Instruction::Or: return isBool ? binary(use(a), "||", use(b)) : result("|", use(b));
  default:
    if (!isBool) return result("^", use(b));
    return known && known->isOne() ? negation(use(a)) : comparison(use(a), "!=", use(b));
  }
}

Expr FunctionTranslator::convert(const llvm::Operator& operation) {
  const llvm::Value* from = operation.getOperand(0);
  llvm::Type* to = operation.getType();
  const std::string type = symbols_.typeOf(to);
  switch (operation.getOpcode()) {
  case Instruction::Trunc: return fitted(use(from), to);
  case Instruction::SExt: return fitted(asSigned(from), to);
  case Instruction::SIToFP: return cast(type, asSigned(from));
  case Instruction::PtrToInt:
  case Instruction::PtrToAddr: return fitted(cast("uintptr_t", use(from)), to);
  case Instruction::IntToPtr: return cast(type, cast("uintptr_t", use(from)));
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    if (heldBits(to) > 64) unsupported(operation);
    return fitted(
        call(operation.getOpcode() == Instruction::FPToSI ? "hasten_truncate" : "hasten_truncate_unsigned",
             {use(from)}),
        to);
  case Instruction::BitCast:
    if (to->isFloatTy()) return call("hasten_single_of_bits", {use(from)});
    if (from->getType()->isFloatTy()) return call("hasten_bits_of_single", {use(from)});
    if (!to->isDoubleTy() && !from->getType()->isDoubleTy()) unsupported(operation);
    return call(to->isDoubleTy() ? "hasten_float_of_bits" : "hasten_bits_of_float", {use(from)});
  default: return cast(type, use(from));
  }
}

Expr FunctionTranslator::compareIntegers(llvm::CmpInst::Predicate predicate, const llvm::Value* a,
                                         const llvm::Value* b) {
  using llvm::ICmpInst;
  const auto operand = [&](const llvm::Value* value) {
    if (ICmpInst::isSigned(predicate)) return asSigned(value);
    return value->getType()->isPointerTy() && !ICmpInst::isEquality(predicate) ? cast("uintptr_t", use(value))
                                                                               : use(value);
  };
  const char* op = predicate == ICmpInst::ICMP_EQ   ? "=="
                   : predicate == ICmpInst::ICMP_NE ? "!="
                   : ICmpInst::isLT(predicate)      ? "<"
                   : ICmpInst::isLE(predicate)      ? "<="
                   : ICmpInst::isGT(predicate)      ? ">"
                                                    : ">=";
  return comparison(operand(a), op, operand(b));
}

Expr FunctionTranslator::compareFloats(const llvm::FCmpInst& inst) {
  using llvm::FCmpInst;
  const Expr a = use(inst.getOperand(0)), b = use(inst.getOperand(1));
  // Each predicate that is true of a NaN is the opposite of one that is not.
  const bool isOpposite = inst.getPredicate() >= FCmpInst::FCMP_UNO;
  const auto ordered = [&] {
    switch (isOpposite ? inst.getInversePredicate() : inst.getPredicate()) {
    case FCmpInst::FCMP_OEQ: return binary(a, "==", b);
    case FCmpInst::FCMP_OGT: return binary(a, ">", b);
    case FCmpInst::FCMP_OGE: return binary(a, ">=", b);
    case FCmpInst::FCMP_OLT: return binary(a, "<", b);
    case FCmpInst::FCMP_OLE: return binary(a, "<=", b);
    case FCmpInst::FCMP_ONE: return binary(binary(a, "<", b), "||", binary(a, ">", b));
    case FCmpInst::FCMP_ORD: return negation(call("__builtin_isunordered", {a, b}));
    default: return truth(false);
    }
  };
  return isOpposite ? negation(ordered()) : ordered();
}

Expr FunctionTranslator::compute(const llvm::Operator& operation) {
  const unsigned opcode = operation.getOpcode();
  const auto both = [&](const char* op) {
    return binary(use(operation.getOperand(0)), op, use(operation.getOperand(1)));
  };
  if (Instruction::isCast(opcode)) return convert(operation);
  if (Instruction::isBinaryOp(opcode) && operation.getType()->isIntegerTy())
    return integerArithmetic(operation);
  switch (opcode) {
  case Instruction::FAdd: return both("+");
  case Instruction::FSub: return both("-");
  case Instruction::FMul: return both("*");
  case Instruction::FDiv: return both("/");
  case Instruction::FRem:
    return call("__builtin_fmod", {use(operation.getOperand(0)), use(operation.getOperand(1))});
  case Instruction::FNeg: return prefix("-", use(operation.getOperand(0)));
  case Instruction::FCmp: return compareFloats(llvm::cast<llvm::FCmpInst>(operation));
  case Instruction::ICmp:
    return compareIntegers(llvm::cast<llvm::ICmpInst>(operation).getPredicate(), operation.getOperand(0),
                           operation.getOperand(1));
  case Instruction::GetElementPtr:
    return call("HASTEN_OFFSET",
                {use(operation.getOperand(0)), offsetOf(llvm::cast<llvm::GEPOperator>(operation))});
  default: unsupported(operation);
  }
}

} // namespace hasten::backend::c
