// Calls of a device's firmware, with its own C types: see ir::Extern::firmwareSignature.
#include "backend/llvm/emitter.h"

namespace hasten::backend {
namespace {

llvm::Type* firmwareType(const Unit& unit, char code) {
  switch (code) {
  case 'i':
  case 'u': return unit.i32;
  case 'I':
  case 'U': return unit.i64;
  case 'p':
  case 'r': return unit.module.getDataLayout().getIntPtrType(unit.context);
  case 'b': return unit.i1;
  case 'f': return unit.f64;
  case 'n': return unit.voidType;
  default: fault(std::string("a firmware signature has the type ") + code);
  }
}

} // namespace

void Emitter::emitFirmwareCall(const ir::Inst& inst, const ir::Extern& callee) {
  const auto [params, result] = llvm::StringRef(callee.firmwareSignature).split(':');
  HASTEN_ASSERT(params.size() == inst.operands.size() && result.size() == 1 && !callee.fails &&
                    (result == "n") == inst.results.empty(),
                "a call of " + callee.symbol + " does not suit its signature");
  Values arguments;
  llvm::SmallVector<llvm::Type*> types;
  for (const auto [code, operand] : llvm::zip(params, inst.operands)) {
    types.push_back(firmwareType(unit_, code));
    arguments.push_back(code == 'b' || code == 'f' ? use(operand)
                                                   : builder_.CreateTrunc(word(operand), types.back()));
  }
  llvm::CallInst* call = builder_.CreateCall(
      unit_.module.getOrInsertFunction(callee.symbol,
                                       llvm::FunctionType::get(firmwareType(unit_, result[0]), types, false)),
      arguments);
  for (const auto [index, code] : llvm::enumerate(params))
    if (code == 'b') call->addParamAttr(index, llvm::Attribute::ZExt);
  call->setDoesNotThrow();
  // The firmware's function may share a name with one of the C library's, and do something else.
  call->addFnAttr(llvm::Attribute::NoBuiltin);
  // Firmware reports a return address, which has to belong to this line alone.
  call->setCannotMerge();
  call->setTailCallKind(llvm::CallInst::TCK_NoTail);
  // Nor may it lie in the stub that stands for an `@extern`, which all of its callers would share.
  if (unit_.tier == Tier::Hot && source_.name == callee.symbol)
    function_->addFnAttr(llvm::Attribute::AlwaysInline);
  if (unit_.tier == Tier::Hot && !touchesNative(callee))
    call->setMetadata(llvm::LLVMContext::MD_noalias, unit_.nativeScope());

  if (result == "n") return;
  if (result == "b" || result == "f") return define(inst.result(), call);
  define(inst.result(), builder_.CreateIntCast(call, unit_.typeOf(source_.repOf(inst.result())),
                                               result == "i" || result == "I"));
}

} // namespace hasten::backend
