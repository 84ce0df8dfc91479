// The part of an artifact that the runtime reads: see HastenProgram in runtime/abi.h.
#include "backend/llvm/bare_metal.h"
#include "backend/llvm/unit.h"
#include "runtime/abi.h"

namespace hasten::backend {
namespace {

/// It has the signature of HastenEntry::run.
llvm::Function* declareEntryWrapper(Unit& unit, ir::FunctionId id) {
  auto* type = llvm::FunctionType::get(unit.i32, {unit.pointer, unit.i64, unit.pointer}, false);
  llvm::Function* wrapper = llvm::Function::Create(type, llvm::Function::ExternalLinkage,
                                                   unit.plan[id].symbol + ".run", unit.module);
  wrapper->setVisibility(llvm::Function::HiddenVisibility);
  unit.setCommonAttributes(*wrapper);
  return wrapper;
}

void emitEntryWrapper(Unit& unit, ir::FunctionId id) {
  llvm::Function* wrapper = declareEntryWrapper(unit, id);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(unit.context, "", wrapper));
  auto outcome = [&](HastenOutcome value) { return builder.getInt32(static_cast<uint32_t>(value)); };

  llvm::CallInst* call = builder.CreateCall(unit.function(id), {wrapper->getArg(0), wrapper->getArg(1)});
  call->setCallingConv(llvm::CallingConv::Fast);
  // The wrapper has no line table for the entry's lines to go into.
  call->setIsNoInline();
  builder.CreateStore(builder.CreateExtractValue(call, 1), wrapper->getArg(2));
  llvm::Value* result = builder.CreateSelect(
      builder.CreateExtractValue(call, 0), outcome(HastenOutcome::Returned), outcome(HastenOutcome::Missed));
  if (unit.plan[id].fails)
    result =
        builder.CreateSelect(builder.CreateExtractValue(call, 2), outcome(HastenOutcome::Failed), result);
  builder.CreateRet(result);
}

llvm::Constant* emitEntries(Unit& unit) {
  auto* type = llvm::StructType::get(unit.pointer, unit.i8);
  std::vector<llvm::Constant*> entries;
  for (const ir::Entry& entry : unit.source.entries) {
    llvm::Constant* run = llvm::ConstantPointerNull::get(unit.pointer);
    if (entry.function) run = declareEntryWrapper(unit, entry.function);
    entries.push_back(llvm::ConstantStruct::get(type, run, llvm::ConstantInt::get(unit.i8, entry.deepStack)));
  }
  return unit.privateConstant("entries",
                              llvm::ConstantArray::get(llvm::ArrayType::get(type, entries.size()), entries));
}

llvm::GlobalVariable* zeroed(llvm::GlobalVariable* data) {
  data->setInitializer(llvm::Constant::getNullValue(data->getValueType()));
  return data;
}

void addAlias(Unit& unit, const std::string& symbol, llvm::Type* type, llvm::Constant* address) {
  llvm::GlobalAlias::create(type, 0, llvm::GlobalValue::ExternalLinkage, symbol, address, &unit.module)
      ->setVisibility(llvm::GlobalValue::HiddenVisibility);
}

void bind(Unit& unit, const std::string& prefix, const Bindings& bindings, llvm::Constant* constants) {
  for (const auto [index, id] : llvm::enumerate(bindings.constants))
    addAlias(unit, constantSymbol(prefix, index), unit.pointer,
             llvm::ConstantExpr::getInBoundsGetElementPtr(unit.pointer, constants,
                                                          llvm::ConstantInt::get(unit.i64, id.index)));
  for (const auto [index, id] : llvm::enumerate(bindings.statics))
    addAlias(unit, staticSymbol(prefix, index), unit.typeOf(unit.source.statics[id]), unit.staticSlot(id));
  std::vector<uint64_t> sites;
  for (const ir::SiteId id : bindings.sites) sites.push_back(id.index);
  llvm::Constant* contents = llvm::ConstantDataArray::get(unit.context, sites);
  llvm::GlobalVariable* table = unit.sharedData(siteTableSymbol(prefix), contents->getType());
  table->setInitializer(contents);
  table->setConstant(true);
}

} // namespace

void emitEntryWrappers(Unit& unit) {
  for (const ir::FunctionId id : unit.plan.ids())
    if (unit.plan[id].isEntry && unit.plan[id].linkage == Linkage::Exported) emitEntryWrapper(unit, id);
}

void emitProgram(Unit& unit, std::string_view payload, llvm::ArrayRef<UnitPlan> others,
                 llvm::ArrayRef<Bindings> bindings) {
  llvm::Constant* constants = zeroed(
      unit.sharedData("hasten_constants", llvm::ArrayType::get(unit.pointer, unit.source.constants.size())));
  zeroed(unit.currentSite());
  for (ir::StaticId id : unit.source.statics.ids()) zeroed(unit.staticSlot(id));
  for (const auto [other, bound] : llvm::zip_equal(others, bindings))
    bind(unit, other.prefix, bound, constants);
  emitExports(unit);

  llvm::Constant* contents = llvm::ConstantStruct::getAnon({
      unit.privateConstant("payload", llvm::ConstantDataArray::getString(unit.context, payload, false)),
      llvm::ConstantInt::get(unit.i64, payload.size()),
      emitEntries(unit),
      llvm::ConstantInt::get(unit.i64, unit.source.entries.size()),
  });
  llvm::GlobalVariable* program = unit.sharedData("hasten_program", contents->getType());
  program->setInitializer(contents);
  program->setConstant(true);
}

void emitDeviceData(Unit& unit, size_t size) {
  llvm::GlobalVariable* data = zeroed(unit.sharedData(kDeviceData, llvm::ArrayType::get(unit.i8, size)));
  data->setConstant(true);
  data->setSection(kDeviceDataSection);
}

} // namespace hasten::backend
