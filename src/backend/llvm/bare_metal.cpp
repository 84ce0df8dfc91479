#include "backend/llvm/bare_metal.h"

#include "backend/llvm/pass_runner.h"
#include "backend/llvm/retarget.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace hasten::backend {
namespace {

void definePointerSize(llvm::Module& module, const Device& device) {
  llvm::GlobalVariable* size = module.getNamedGlobal("hasten_pointer_size");
  if (!size) return;
  size->setInitializer(llvm::ConstantInt::get(size->getValueType(), device.pointerSize));
  size->setConstant(true);
  size->setLinkage(llvm::GlobalValue::PrivateLinkage);
}

/// A device has one thread, even if the interpreter that compiles for it is free-threaded.
void removeThreadLocals(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) variable.setThreadLocal(false);
  llvm::Function* locate = module.getFunction("llvm.threadlocal.address.p0");
  if (!locate) return;
  for (llvm::User* user : llvm::make_early_inc_range(locate->users())) {
    user->replaceAllUsesWith(user->getOperand(0));
    llvm::cast<llvm::CallInst>(user)->eraseFromParent();
  }
}

/// Firmware need not have these, so LLVM must not make up calls of them.
void avoidRareFunctions(llvm::Function& function) {
  for (const char* name : {"bcmp", "calloc", "stpcpy", "strlen"})
    function.addFnAttr(std::string("no-builtin-") + name);
}

/// The build's clang has already turned some calls of `memcmp` into these.
void replaceBcmp(llvm::Module& module) {
  llvm::Function* bcmp = module.getFunction("bcmp");
  if (!bcmp) return;
  bcmp->replaceAllUsesWith(module.getOrInsertFunction("memcmp", bcmp->getFunctionType()).getCallee());
  bcmp->eraseFromParent();
}

} // namespace

void fitToDevice(llvm::Module& module, const Device& device, PointerUse use) {
  definePointerSize(module, device);
  removeThreadLocals(module);
  replaceBcmp(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    // Nothing unwinds, and Arm's tables would import a personality routine.
    function.removeFnAttr(llvm::Attribute::UWTable);
    function.setDoesNotThrow();
    avoidRareFunctions(function);
  }
  if (device.pointerSize < sizeof(uint64_t)) narrowPointers(module, use);
}

std::unique_ptr<llvm::Module> translateBareHost(const std::string& directory, const Device& device,
                                                llvm::LLVMContext& context, llvm::TargetMachine& machine) {
  std::unique_ptr<llvm::Module> runtime = readRuntime(directory + kPortableRuntime, context, machine);
  readBodies(*runtime);
  fitToDevice(*runtime, device, PointerUse::AnyWord);
  for (llvm::GlobalValue& value : runtime->global_values()) {
    if (value.isDeclaration() || value.hasLocalLinkage()) continue;
    const bool isShown = value.getName() == kKernelEntry || value.getName() == kStandaloneEntry;
    value.setVisibility(isShown ? llvm::GlobalValue::DefaultVisibility : llvm::GlobalValue::HiddenVisibility);
  }
  optimizeWholeRuntime(*runtime, machine);
  return runtime;
}

} // namespace hasten::backend
