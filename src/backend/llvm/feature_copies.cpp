#include "backend/llvm/feature_copies.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace hasten::backend {
namespace {

/// The features that LLVM can choose instructions from. Each is Linux's name, and then LLVM's if that
/// differs.
llvm::StringRef usableFeatures(const llvm::Triple& triple) {
  if (triple.isAArch64()) return "asimddp:dotprod atomics:lse bf16 i8mm sve sve2";
  if (!triple.isX86()) return "";
  return "abm:lzcnt adx avx avx2 avx512_bf16:avx512bf16 avx512_bitalg:avx512bitalg avx512_fp16:avx512fp16 "
         "avx512_vbmi2:avx512vbmi2 avx512_vnni:avx512vnni avx512_vpopcntdq:avx512vpopcntdq avx512bw avx512cd "
         "avx512dq avx512f avx512ifma avx512vbmi avx512vl avx_vnni:avxvnni bmi1:bmi bmi2 f16c fma gfni movbe "
         "pclmulqdq:pclmul pni:sse3 popcnt sse4_1:sse4.1 sse4_2:sse4.2 ssse3";
}

std::string attributeFor(const llvm::Triple& triple, llvm::StringRef features) {
  std::vector<std::string> enabled;
  for (const llvm::StringRef row : llvm::split(usableFeatures(triple), ' '))
    if (llvm::is_contained(llvm::split(features, ' '), row.split(':').first))
      enabled.push_back("+" + row.substr(row.find(':') + 1).str());
  return llvm::join(enabled, ",");
}

} // namespace

void addCopyWithFeatures(Unit& unit, llvm::Function& function, llvm::StringRef features) {
  const std::string attribute = attributeFor(unit.module.getTargetTriple(), features);
  if (attribute.empty()) return;
  llvm::ValueToValueMapTy copied;
  llvm::Function* copy = llvm::CloneFunction(&function, copied);
  copy->setName(function.getName() + ".featured");
  copy->setLinkage(llvm::Function::InternalLinkage);
  copy->removeFnAttr(llvm::Attribute::AlwaysInline);
  copy->addFnAttr("target-features", attribute);

  llvm::Instruction* start = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  llvm::IRBuilder<> builder(start);
  builder.SetCurrentDebugLocation(function.getEntryBlock().getTerminator()->getDebugLoc());
  const std::string prefix = function.getName().str();
  llvm::Value* hasThem = builder.CreateCall(
      unit.cFunction("hasten_processor_has_all",
                     llvm::FunctionType::get(unit.i1, {unit.pointer, unit.pointer}, false)),
      {unit.privateConstant(prefix + ".features", llvm::ConstantDataArray::getString(unit.context, features)),
       unit.privateData(prefix + ".answer", 1)});
  llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(hasThem, start->getIterator(), true);
  builder.SetInsertPoint(end->getParent(), end->getIterator());
  builder.SetCurrentDebugLocation(llvm::cast<llvm::Instruction>(hasThem)->getDebugLoc());
  llvm::CallInst* call =
      builder.CreateCall(copy, llvm::SmallVector<llvm::Value*>(llvm::make_pointer_range(function.args())));
  call->setCallingConv(copy->getCallingConv());
  call->getType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(call);
  end->eraseFromParent();
}

} // namespace hasten::backend
