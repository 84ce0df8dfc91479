// The call of a parallel function: see hasten_team_run in runtime/team.h.
#include "backend/llvm/emitter.h"

namespace hasten::backend {
namespace {

/// A HastenShare that calls the function with the fields of a struct.
llvm::Function* makeShare(Unit& unit, ir::FunctionId id, llvm::StructType* arguments) {
  auto* type = llvm::FunctionType::get(unit.i32, {unit.pointer, unit.i64, unit.pointer}, false);
  llvm::Function* share = llvm::Function::Create(type, llvm::Function::InternalLinkage,
                                                 unit.plan[id].symbol + ".share", unit.module);
  unit.setCommonAttributes(*share);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(unit.context, "", share));
  if (unit.plan[id].gil == GilUse::Needs)
    builder.CreateCall(unit.cFunction("hasten_hold_gil", llvm::FunctionType::get(unit.voidType, false)));
  llvm::SmallVector<llvm::Value*> values{share->getArg(0), share->getArg(1)};
  for (const auto [index, field] : llvm::enumerate(arguments->elements()))
    values.push_back(builder.CreateLoad(field, builder.CreateStructGEP(arguments, share->getArg(2), index)));
  llvm::CallInst* call = builder.CreateCall(unit.function(id), values);
  call->setCallingConv(llvm::CallingConv::Fast);
  // There is no line table here for the function's lines to go into.
  call->setIsNoInline();
  builder.CreateRet(unit.plan[id].fails ? builder.CreateSExt(call, unit.i32) : builder.getInt32(0));
  return share;
}

} // namespace

void Emitter::emitParallelCall(const ir::Inst& inst) {
  const Values values = useAll(inst.operands);
  auto* type = llvm::StructType::get(
      unit_.context,
      llvm::to_vector(llvm::map_range(values, [](llvm::Value* value) { return value->getType(); })));
  llvm::Value* arguments = stackSlot(type);
  for (const auto [index, value] : llvm::enumerate(values))
    builder_.CreateStore(value, builder_.CreateStructGEP(type, arguments, index));
  callFallible(inst, "hasten_team_run", std::nullopt,
               {thread_, depth_, makeShare(unit_, ir::FunctionId(inst.imm), type), arguments},
               NativeAccess::Possible);
}

} // namespace hasten::backend
