#include "backend/llvm/unit.h"

#include "backend/llvm/directives.h"
#include "runtime/abi.h"
#include "runtime/core/per_thread.h"
#include "support/fault.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/MDBuilder.h>

namespace hasten::backend {
namespace {

llvm::MDNode* accessTag(llvm::MDBuilder& builder, llvm::MDNode* type) {
  return builder.createTBAAStructTagNode(type, type, 0);
}

} // namespace

std::string constantSymbol(const std::string& prefix, size_t index) {
  return prefix + " constant " + std::to_string(index);
}
std::string staticSymbol(const std::string& prefix, size_t index) {
  return prefix + " static " + std::to_string(index);
}
std::string siteTableSymbol(const std::string& prefix) { return prefix + " sites"; }

Unit::Unit(const ir::Module& source, const Plan& plan, Tier tier, llvm::Module& module)
    : source(source), plan(plan), tier(tier), module(module), context(module.getContext()),
      i1(llvm::Type::getInt1Ty(context)), i8(llvm::Type::getInt8Ty(context)),
      i32(llvm::Type::getInt32Ty(context)), i64(llvm::Type::getInt64Ty(context)),
      i128(llvm::Type::getInt128Ty(context)), f64(llvm::Type::getDoubleTy(context)),
      voidType(llvm::Type::getVoidTy(context)), pointer(llvm::PointerType::getUnqual(context)) {
  llvm::MDBuilder builder(context);
  // The inliner gives each copy of an anonymous scope a new identity. A named one stays the same.
  llvm::MDNode* domain = builder.createAliasScopeDomain("hasten");
  nativeScope_ = llvm::MDNode::get(context, builder.createAliasScope("native", domain));
  arrayScope_ = llvm::MDNode::get(context, builder.createAliasScope("arrays", domain));
  aliasRoot_ = builder.createTBAARoot("native memory");
}

llvm::Type* Unit::typeOf(ir::Rep rep) const {
  switch (rep) {
  case ir::Rep::Bool: return i1;
  case ir::Rep::I64:
  case ir::Rep::Tagged: return i64;
  case ir::Rep::I128: return i128;
  case ir::Rep::F64: return f64;
  case ir::Rep::Object:
  case ir::Rep::Native: return pointer;
  case ir::Rep::Int: break;
  }
  fault("an int reached the backend without a width");
}

llvm::Type* Unit::typeOf(ir::Storage storage) const {
  if (storage == ir::Storage::F64) return f64;
  if (storage == ir::Storage::Object || storage == ir::Storage::Native) return pointer;
  return llvm::IntegerType::get(context, 8 * sizeOf(storage));
}

std::optional<llvm::ConstantRange> Unit::knownRange(ir::Value value, unsigned bits) {
  if (value.rep != ir::Rep::I64) return std::nullopt;
  ir::Range whole = bits == 8 ? ir::Range::unsignedBits(8) : ir::Range::signedBits(static_cast<int>(bits));
  ir::Range range = value.range.meet(whole);
  if (range.empty() || range == whole) return std::nullopt;
  auto bound = [&](ir::Wide at) { return llvm::APInt(64, static_cast<uint64_t>(at)).trunc(bits); };
  return llvm::ConstantRange(bound(range.low), bound(range.high + 1));
}

llvm::FunctionType* Unit::signature(ir::FunctionId id) const {
  const ir::Function& function = source.functions[id];
  llvm::SmallVector<llvm::Type*> params{pointer, i64};
  for (ir::ValueId param : function.params()) params.push_back(typeOf(function.repOf(param)));
  if (plan[id].fast) {
    params.append({pointer, i32, pointer});
    return llvm::FunctionType::get(i32, params, false);
  }
  llvm::SmallVector<llvm::Type*> results;
  for (const ir::Value& result : function.results) results.push_back(typeOf(result.rep));
  if (plan[id].fails) results.push_back(i1);
  if (results.size() > 1)
    return llvm::FunctionType::get(llvm::StructType::get(context, results), params, false);
  return llvm::FunctionType::get(results.empty() ? voidType : results.front(), params, false);
}

void Unit::describeRanges(llvm::Function& function, ir::FunctionId id) const {
  const ir::Function& described = source.functions[id];
  for (auto [index, param] : llvm::enumerate(described.params()))
    if (auto range = knownRange(described.values[param], 64))
      function.addParamAttr(index + 2, llvm::Attribute::get(context, llvm::Attribute::Range, *range));
  if (described.results.size() == 1 && !plan[id].fails)
    if (auto range = knownRange(described.results.front(), 64)) function.addRangeRetAttr(*range);
}

llvm::Function* Unit::function(ir::FunctionId id) {
  const FunctionPlan& planned = plan[id];
  if (llvm::Function* declared = module.getFunction(planned.symbol)) return declared;
  const bool isInternal = planned.linkage == Linkage::Internal;
  auto linkage = isInternal ? llvm::Function::InternalLinkage : llvm::Function::ExternalLinkage;
  llvm::Function* function = llvm::Function::Create(signature(id), linkage, planned.symbol, module);
  if (!isInternal) function->setVisibility(llvm::Function::HiddenVisibility);
  function->setCallingConv(llvm::CallingConv::Fast);
  setCommonAttributes(*function);
  if (tier == Tier::Hot && !planned.fast) {
    function->addDereferenceableParamAttr(0, sizeof(HastenThread));
    function->addParamAttr(0, llvm::Attribute::getWithAlignment(context, llvm::Align::Of<HastenThread>()));
    describeRanges(*function, id);
    applyDirectives(*function, source.functions[id].directives);
  }
  return function;
}

void Unit::setCommonAttributes(llvm::Function& function) const {
  function.setDoesNotThrow();
  // For debuggers and profilers only.
  function.setUWTableKind(llvm::UWTableKind::Async);
}

llvm::FunctionCallee Unit::cFunction(llvm::StringRef symbol, llvm::FunctionType* type) {
  if (llvm::Function* declared = module.getFunction(symbol)) return {type, declared};
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, symbol, module);
  function->setDoesNotThrow();
  if (symbol.starts_with("hasten_")) {
    // Being hidden, one that the runtime lacks is an error when linking rather than when loading.
    function->setVisibility(llvm::Function::HiddenVisibility);
  } else {
    function->addFnAttr(llvm::Attribute::NonLazyBind);
    // LLVM's folding and rewriting of libm calls can change the last bit.
    function->addFnAttr(llvm::Attribute::NoBuiltin);
  }
  return function;
}

llvm::GlobalVariable* Unit::sharedData(const std::string& symbol, llvm::Type* type) {
  if (llvm::GlobalVariable* declared = module.getNamedGlobal(symbol)) return declared;
  auto* data =
      new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::ExternalLinkage, nullptr, symbol);
  data->setVisibility(llvm::GlobalValue::HiddenVisibility);
  data->setAlignment(llvm::Align(8));
  return data;
}

llvm::GlobalVariable* Unit::currentSite() {
  llvm::GlobalVariable* site = sharedData("hasten_site", i64);
  site->setThreadLocal(runtime::kFreeThreaded);
  return site;
}

llvm::GlobalVariable* Unit::constantSlot(ir::ConstantId id) {
  return sharedData(constantSymbol(module.getModuleIdentifier(), id.index), pointer);
}

llvm::GlobalVariable* Unit::staticSlot(ir::StaticId id) {
  return sharedData(staticSymbol(module.getModuleIdentifier(), id.index), typeOf(source.statics[id]));
}

llvm::GlobalVariable* Unit::siteTable() {
  return sharedData(siteTableSymbol(module.getModuleIdentifier()), llvm::ArrayType::get(i64, 0));
}

llvm::GlobalVariable* Unit::privateData(const std::string& symbol, size_t size) {
  if (llvm::GlobalVariable* defined = module.getNamedGlobal(symbol)) return defined;
  llvm::GlobalVariable* data =
      privateConstant(symbol, llvm::Constant::getNullValue(llvm::ArrayType::get(i8, size)));
  data->setConstant(false);
  return data;
}

llvm::GlobalVariable* Unit::privateConstant(const std::string& symbol, llvm::Constant* contents) {
  auto* data = new llvm::GlobalVariable(module, contents->getType(), true, llvm::GlobalValue::PrivateLinkage,
                                        contents, symbol);
  data->setAlignment(llvm::Align(8));
  return data;
}

llvm::Constant* Unit::cpythonObject(llvm::StringRef symbol) { return module.getOrInsertGlobal(symbol, i8); }

llvm::GlobalVariable* Unit::layoutDescriptor(ir::LayoutId id) {
  std::string symbol = "layout." + std::to_string(id.index);
  if (llvm::GlobalVariable* defined = module.getNamedGlobal(symbol)) return defined;
  const ir::Layout& layout = source.layouts[id];
  ElementFormat format = formatOf(layout);
  llvm::SmallVector<uint32_t> slotWords;
  for (const HastenLayout::Slot slot : slotsOf(layout))
    slotWords.append({slot.offset, static_cast<uint32_t>(slot.kind)});
  llvm::Constant* slots = llvm::ConstantPointerNull::get(pointer);
  if (!slotWords.empty())
    slots = privateConstant(symbol + ".slots", llvm::ConstantDataArray::get(context, slotWords));
  return privateConstant(symbol, llvm::ConstantStruct::getAnon(
                                     {llvm::ConstantInt::get(i32, format.stride),
                                      llvm::ConstantInt::get(i32, slotWords.size() / 2), slots,
                                      llvm::ConstantInt::get(i32, static_cast<uint32_t>(layout.shape))}));
}

const ListAliasing& Unit::aliasing(ir::LayoutId id) {
  auto [found, added] = listAliasing_.try_emplace(id);
  ListAliasing& tags = found->second;
  if (!added) return tags;
  llvm::MDBuilder builder(context);
  llvm::MDNode* whole = builder.createTBAAScalarTypeNode("list " + std::to_string(id.index), aliasRoot_);
  llvm::MDNode* elements = builder.createTBAAScalarTypeNode("elements", whole);
  auto part = [&](const std::string& name, llvm::MDNode* parent) {
    return accessTag(builder, builder.createTBAAScalarTypeNode(name, parent));
  };
  tags = {accessTag(builder, whole), part("length", whole), part("capacity", whole), part("data", whole),
          accessTag(builder, elements)};
  for (size_t column = 0; column < source.layouts[id].columns.size(); ++column)
    tags.columns.push_back(part("column " + std::to_string(column), elements));
  return tags;
}

llvm::MDNode* Unit::regionAliasing(int64_t region) {
  llvm::MDBuilder builder(context);
  llvm::MDNode* any = builder.createTBAAScalarTypeNode("array", aliasRoot_);
  return accessTag(
      builder, region == 0 ? any : builder.createTBAAScalarTypeNode("region " + std::to_string(region), any));
}

llvm::MDNode* Unit::aliasing(ir::StaticId id) {
  llvm::MDBuilder builder(context);
  return accessTag(builder,
                   builder.createTBAAScalarTypeNode("static " + std::to_string(id.index), aliasRoot_));
}

} // namespace hasten::backend
