#include "backend/c/translator/function_translator.h"

namespace hasten::backend::c {

namespace intrinsic = llvm::Intrinsic;

void FunctionTranslator::translateChecked(const llvm::WithOverflowInst& inst) {
  llvm::Type* type = inst.getLHS()->getType();
  if (type->getIntegerBitWidth() != heldBits(type)) unsupported(inst);
  const auto operand = [&](const llvm::Value* value) {
    return inst.isSigned() ? asSigned(value) : use(value);
  };
  const VariableId result = out_.addVariable(integerType(heldBits(type), inst.isSigned()));
  const Parts parts = partsOf(&inst);
  const std::string builtin =
      std::string("__builtin_") + llvm::Instruction::getOpcodeName(inst.getBinaryOp()) + "_overflow";
  out_.assign(
      parts[1].variable,
      call(builtin, {operand(inst.getLHS()), operand(inst.getRHS()), output(result)}, Effect::Writes));
  out_.assign(parts[0].variable, fitted(valueOf(result), type));
}

void FunctionTranslator::translateBulk(const llvm::MemIntrinsic& inst) {
  const char* name = llvm::isa<llvm::MemSetInst>(inst)    ? "memset"
                     : llvm::isa<llvm::MemMoveInst>(inst) ? "memmove"
                                                          : "memcpy";
  // C forbids a null pointer even with no bytes, and memory that is copied to itself.
  out_.evaluate(call(std::string("hasten_") + name,
                     {use(inst.getRawDest()), use(inst.getArgOperand(1)), use(inst.getLength())},
                     Effect::Writes));
}

Expr FunctionTranslator::integerIntrinsic(const llvm::IntrinsicInst& inst) {
  using llvm::ICmpInst;
  const llvm::Value* a = inst.getArgOperand(0);
  const llvm::Value* b = inst.arg_size() > 1 ? inst.getArgOperand(1) : nullptr;
  if (const auto* choice = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&inst))
    return conditional(compareIntegers(choice->getPredicate(), a, b), use(a), use(b));
  if (const auto* order = llvm::dyn_cast<llvm::CmpIntrinsic>(&inst))
    return binary(cast("int", compareIntegers(order->getGTPredicate(), a, b)), "-",
                  cast("int", compareIntegers(order->getLTPredicate(), a, b)));
  const unsigned bits = a->getType()->getIntegerBitWidth();
  switch (inst.getIntrinsicID()) {
  case intrinsic::abs:
    return conditional(comparison(asSigned(a), "<", number(0)), prefix("-", promoted(a)), promoted(a));
  case intrinsic::usub_sat:
    return conditional(compareIntegers(ICmpInst::ICMP_UGT, a, b), binary(promoted(a), "-", use(b)),
                       atom("0u"));
  case intrinsic::fshl:
  case intrinsic::fshr: {
    if (bits != heldBits(a->getType())) unsupported(inst);
    const Expr count = binary(use(inst.getArgOperand(2)), "&", number(bits - 1));
    const Expr rest = binary(number(bits - 1), "-", count);
    return inst.getIntrinsicID() == intrinsic::fshl
               ? binary(binary(promoted(a), "<<", count), "|",
                        binary(binary(promoted(b), ">>", number(1)), ">>", rest))
               : binary(binary(promoted(b), ">>", count), "|",
                        binary(binary(promoted(a), "<<", number(1)), "<<", rest));
  }
  default: break;
  }
  if (bits > 64) unsupported(inst);
  const auto unlessZero = [&](Expr count) {
    return conditional(comparison(use(a), "==", number(0)), number(bits), std::move(count));
  };
  switch (inst.getIntrinsicID()) {
  case intrinsic::ctlz: return unlessZero(binary(call("__builtin_clzll", {use(a)}), "-", number(64 - bits)));
  case intrinsic::cttz: return unlessZero(call("__builtin_ctzll", {use(a)}));
  case intrinsic::ctpop: return call("__builtin_popcountll", {use(a)});
  case intrinsic::bswap: return binary(call("__builtin_bswap64", {use(a)}), ">>", number(64 - bits));
  default: unsupported(inst);
  }
}

Expr FunctionTranslator::floatIntrinsic(const llvm::IntrinsicInst& inst) {
  Parts arguments;
  for (const llvm::Value* argument : inst.args()) arguments.push_back(use(argument));
  if (!inst.getArgOperand(0)->getType()->isDoubleTy()) unsupported(inst);
  switch (inst.getIntrinsicID()) {
  case intrinsic::is_fpclass: return call("hasten_is_of_class", std::move(arguments));
  case intrinsic::minnum: return call("__builtin_fmin", std::move(arguments));
  case intrinsic::maxnum: return call("__builtin_fmax", std::move(arguments));
  // These are exact, so it does not matter who computes them.
  case intrinsic::fabs:
  case intrinsic::sqrt:
  case intrinsic::floor:
  case intrinsic::ceil:
  case intrinsic::trunc:
  case intrinsic::round:
  case intrinsic::rint:
  case intrinsic::nearbyint:
  case intrinsic::copysign:
  case intrinsic::ldexp:
    return call("__builtin_" + intrinsic::getBaseName(inst.getIntrinsicID()).split('.').second.str(),
                std::move(arguments));
  default: unsupported(inst);
  }
}

void FunctionTranslator::translateIntrinsic(const llvm::IntrinsicInst& inst) {
  if (const auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&inst)) return translateChecked(*checked);
  if (const auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&inst)) return translateBulk(*bulk);
  switch (inst.getIntrinsicID()) {
  case intrinsic::assume:
  case intrinsic::experimental_noalias_scope_decl:
  case intrinsic::lifetime_start:
  case intrinsic::lifetime_end: return;
  case intrinsic::prefetch:
    return out_.evaluate(
        call("__builtin_prefetch",
             {use(inst.getArgOperand(0)), use(inst.getArgOperand(1)), use(inst.getArgOperand(2))},
             Effect::Writes));
  case intrinsic::trap: return out_.evaluate(call("__builtin_trap", {}, Effect::Writes));
  case intrinsic::threadlocal_address: return define(inst, {use(inst.getArgOperand(0))});
  case intrinsic::frameaddress: return define(inst, {call("__builtin_frame_address", {number(0)})});
  default: break;
  }
  if (inst.arg_empty()) unsupported(inst);
  if (inst.getArgOperand(0)->getType()->isIntegerTy())
    return define(inst, {fitted(integerIntrinsic(inst), inst.getType())});
  define(inst, {floatIntrinsic(inst)});
}

} // namespace hasten::backend::c
