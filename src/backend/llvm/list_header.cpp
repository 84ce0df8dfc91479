#include "backend/llvm/list_header.h"

#include "runtime/abi.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace hasten::backend {
namespace {

constexpr llvm::StringLiteral kMarker = "hasten.list_header";

llvm::Function* marker(llvm::Module& module, llvm::Type* pointer) {
  if (llvm::Function* declared = module.getFunction(kMarker)) return declared;
  auto* function = llvm::Function::Create(llvm::FunctionType::get(pointer, pointer, false),
                                          llvm::Function::ExternalLinkage, kMarker, module);
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setSpeculatable();
  llvm::AttrBuilder readable(module.getContext());
  function->addRetAttrs(
      readable.addDereferenceableAttr(sizeof(HastenList)).addAlignmentAttr(alignof(HastenList)));
  // Like the intrinsic that it would be, it must not count as a call when the inliner weighs a function.
  function->addFnAttr("call-inline-cost", "0");
  return function;
}

} // namespace

llvm::Value* markListHeader(llvm::IRBuilderBase& builder, llvm::Value* list) {
  llvm::CallInst* call =
      builder.CreateCall(marker(*builder.GetInsertBlock()->getModule(), list->getType()), list);
  // LLVM has to drop this promise if it moves the call to where it might not hold.
  call->addDereferenceableParamAttr(0, sizeof(HastenList));
  return call;
}

void lowerListHeaders(llvm::Module& module) {
  llvm::Function* function = module.getFunction(kMarker);
  if (!function) return;
  auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), sizeof(HastenList));
  // It is never written, but LLVM would thread the test for null through the loop if it knew the contents.
  auto* empty = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::PrivateLinkage,
                                         llvm::Constant::getNullValue(type), "empty_header");
  empty->setAlignment(llvm::Align::Of<HastenList>());
  for (llvm::User* user : llvm::make_early_inc_range(function->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    llvm::Value* header = call->getArgOperand(0);
    if (call->getParamDereferenceableBytes(0) == 0) {
      llvm::IRBuilder<> builder(call);
      header = builder.CreateSelect(builder.CreateIsNull(header), empty, header);
    }
    call->replaceAllUsesWith(header);
    call->eraseFromParent();
  }
  function->eraseFromParent();
}

} // namespace hasten::backend
