// The functions that C calls: see ir::Export.
#include "backend/llvm/unit.h"

namespace hasten::backend {
namespace {

using ir::Element;

bool isSignedElement(Element element) {
  return element == Element::I8 || element == Element::I16 || element == Element::I32 ||
         element == Element::I64;
}

llvm::Type* typeInC(Unit& unit, Element element) {
  if (element == Element::F32) return llvm::Type::getFloatTy(unit.context);
  if (element == Element::F64 || element == Element::Bool)
    return element == Element::Bool ? unit.i1 : unit.f64;
  return llvm::IntegerType::get(unit.context, 8U << ((int(element) - int(Element::I8)) / 2));
}

llvm::Value* convertForC(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type, Element element) {
  return type->isFloatingPointTy() ? builder.CreateFPCast(value, type)
                                   : builder.CreateIntCast(value, type, isSignedElement(element));
}

llvm::Function* declareExport(Unit& unit, const ir::Export& exported) {
  std::vector<llvm::Type*> params;
  for (const ir::CValue& param : exported.params) params.push_back(typeInC(unit, param.element));
  llvm::Type* result = exported.result ? typeInC(unit, exported.result->element) : unit.voidType;
  llvm::Function* wrapper =
      llvm::Function::Create(llvm::FunctionType::get(result, params, false), llvm::Function::ExternalLinkage,
                             exported.symbol, unit.module);
  unit.setCommonAttributes(*wrapper);
  // A caller may count on the rest of the register. RISC-V extends the sign of 32 bits, whatever their type.
  if (result->isIntegerTy() && result->getIntegerBitWidth() < 64)
    wrapper->addRetAttr(isSignedElement(exported.result->element) || result == unit.i32
                            ? llvm::Attribute::SExt
                            : llvm::Attribute::ZExt);
  return wrapper;
}

void emitExport(Unit& unit, const ir::Export& exported) {
  llvm::Function* wrapper = declareExport(unit, exported);
  llvm::Type* resultType = wrapper->getReturnType();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(unit.context, "", wrapper));
  auto* entered = llvm::BasicBlock::Create(unit.context, "", wrapper);
  auto* refused = llvm::BasicBlock::Create(unit.context, "", wrapper);
  llvm::Value* thread = builder.CreateCall(
      unit.cFunction("hasten_enter_library", llvm::FunctionType::get(unit.pointer, false)));
  builder.CreateCondBr(builder.CreateIsNull(thread), refused, entered);
  builder.SetInsertPoint(refused);
  exported.result ? builder.CreateRet(llvm::Constant::getNullValue(resultType)) : builder.CreateRetVoid();

  builder.SetInsertPoint(entered);
  llvm::Function* callee = unit.function(exported.function);
  std::vector<llvm::Value*> arguments{thread, builder.getInt64(0)};
  for (const auto [param, argument] : llvm::zip(exported.params, wrapper->args()))
    arguments.push_back(
        convertForC(builder, &argument, callee->getArg(arguments.size())->getType(), param.element));
  llvm::CallInst* call = builder.CreateCall(callee, arguments);
  call->setCallingConv(llvm::CallingConv::Fast);
  const bool fails = unit.plan[exported.function].fails;
  const auto part = [&](unsigned index) {
    return fails && exported.result ? builder.CreateExtractValue(call, index) : call;
  };
  llvm::Value* hasFailed = fails ? part(1) : builder.getFalse();
  builder
      .CreateCall(
          unit.cFunction("hasten_leave_library", llvm::FunctionType::get(unit.voidType, {unit.i1}, false)),
          hasFailed)
      ->addParamAttr(0, llvm::Attribute::ZExt);
  if (!exported.result) return builder.CreateRetVoid(), void();
  builder.CreateRet(
      builder.CreateSelect(hasFailed, llvm::Constant::getNullValue(resultType),
                           convertForC(builder, part(0), resultType, exported.result->element)));
}

} // namespace

void emitExports(Unit& unit) {
  for (const ir::Export& exported : unit.source.exports) emitExport(unit, exported);
}

} // namespace hasten::backend
