#include "backend/llvm/retarget.h"

#include "backend/llvm/pass_runner.h"
#include "support/fault.h"
#include "support/refusal.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <mutex>

// findBackend and lld refer to every target and plugin of LLVM. These stand-ins keep the unused ones out.
#define ABSENT_PARSER(Name)                                                                                  \
  extern "C" void LLVMInitialize##Name##AsmParser() {}
#define ABSENT_TARGET(Name)                                                                                  \
  extern "C" void LLVMInitialize##Name##Target() {}                                                          \
  extern "C" void LLVMInitialize##Name##TargetInfo() {}                                                      \
  extern "C" void LLVMInitialize##Name##TargetMC() {}                                                        \
  extern "C" void LLVMInitialize##Name##AsmPrinter() {}                                                      \
  ABSENT_PARSER(Name)
#include "absent_targets.def"
#undef ABSENT_TARGET
#undef ABSENT_PARSER

llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "absent", [](llvm::PassBuilder&) {}};
}

namespace hasten::backend {
namespace {

/// LLVM would follow every register through a function that has line tables, though no variable is described.
void stopTrackingVariables() {
  using Switch = llvm::cl::opt<llvm::cl::boolOrDefault>;
  // As its default, since lld resets the options.
  if (llvm::cl::Option* option =
          llvm::cl::getRegisteredOptions().lookup("experimental-debug-variable-locations"))
    static_cast<Switch*>(option)->setInitialValue(llvm::cl::BOU_FALSE);
}

const llvm::Target* findBackend(const TargetInfo& target) {
  static std::once_flag once;
  std::call_once(once, [] {
    stopTrackingVariables();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
  });
  std::string ignored;
  return llvm::TargetRegistry::lookupTarget(llvm::Triple(llvm::StringRef(target.llvmTriple)), ignored);
}

/// `site` is a function or a call.
void widenAt(auto& site, unsigned index, llvm::Type* type, Widening widening) {
  const bool isWidened = widening == Widening::ToRegister && type->isIntegerTy(32);
  if (!isWidened && widening != Widening::None) return;
  site.removeAttributeAtIndex(index, llvm::Attribute::ZExt);
  site.removeAttributeAtIndex(index, llvm::Attribute::SExt);
  if (isWidened)
    site.addAttributeAtIndex(index, llvm::Attribute::get(type->getContext(), llvm::Attribute::SExt));
}

void widenAll(auto& site, llvm::Type* result, auto&& arguments, Widening widening) {
  if (site.getCallingConv() != llvm::CallingConv::C ||
      site.getIntrinsicID() != llvm::Intrinsic::not_intrinsic)
    return;
  widenAt(site, llvm::AttributeList::ReturnIndex, result, widening);
  unsigned index = llvm::AttributeList::FirstArgIndex;
  for (const llvm::Value* argument : arguments) widenAt(site, index++, argument->getType(), widening);
}

} // namespace

bool hasBackend(const TargetInfo& target) { return findBackend(target) != nullptr; }

void requireBackend(const TargetInfo& target) {
  if (!hasBackend(target))
    throw Refusal("this Hasten was built with an LLVM that has no backend for " + std::string(target.triple));
}

std::unique_ptr<llvm::TargetMachine> createMachine(const TargetInfo& target, llvm::CodeGenOptLevel level,
                                                   bool withHostFeatures) {
  llvm::StringRef cpu = target.cpu;
  llvm::SubtargetFeatures features(target.features);
  if (withHostFeatures) {
    cpu = llvm::sys::getHostCPUName();
    for (const auto& feature : llvm::sys::getHostCPUFeatures())
      features.AddFeature(feature.first(), feature.second);
  }
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  options.MCOptions.ABIName = target.abi;
  // On 32-bit Arm this gives `memcpy` in place of `__aeabi_memcpy` and its many variants.
  options.EABIVersion = llvm::EABI::GNU;
  const llvm::Target* backend = findBackend(target);
  HASTEN_ASSERT(backend, "there is no backend for " + std::string(target.triple));
  return std::unique_ptr<llvm::TargetMachine>(
      backend->createTargetMachine(llvm::Triple(llvm::StringRef(target.llvmTriple)), cpu,
                                   features.getString(), options, llvm::Reloc::PIC_, std::nullopt, level));
}

std::unique_ptr<llvm::Module> makeModule(const std::string& name, llvm::LLVMContext& context,
                                         const llvm::TargetMachine& machine) {
  auto module = std::make_unique<llvm::Module>(name, context);
  module->setTargetTriple(machine.getTargetTriple());
  module->setDataLayout(machine.createDataLayout());
  module->setPICLevel(llvm::PICLevel::BigPIC);
  return module;
}

std::unique_ptr<llvm::Module> readRuntime(const std::string& path, llvm::LLVMContext& context,
                                          const llvm::TargetMachine& machine) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) fault("cannot read " + path + ": " + file.getError().message());
  auto runtime = llvm::getOwningLazyBitcodeModule(std::move(*file), context);
  if (!runtime) fault("cannot read " + path + ": " + llvm::toString(runtime.takeError()));
  (*runtime)->setTargetTriple(machine.getTargetTriple());
  (*runtime)->setDataLayout(machine.createDataLayout());
  // Inlining would otherwise be refused, or would bring the runtime's baseline processor along.
  for (llvm::Function& function : **runtime)
    for (const char* attribute : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(attribute);
  return std::move(*runtime);
}

void readBodies(llvm::Module& runtime) {
  if (llvm::Error error = runtime.materializeAll())
    fault("cannot read " + runtime.getModuleIdentifier() + ": " + llvm::toString(std::move(error)));
  // They describe the ABI of the machine that built Hasten.
  if (llvm::NamedMDNode* flags = runtime.getModuleFlagsMetadata()) flags->eraseFromParent();
  runtime.setPICLevel(llvm::PICLevel::BigPIC);
}

void optimizeWholeRuntime(llvm::Module& runtime, llvm::TargetMachine& machine) {
  // It is one object, of which a program keeps only what it uses.
  machine.Options.FunctionSections = machine.Options.DataSections = true;
  PassRunner(machine).run(runtime, "default<O2>");
}

void verify(const llvm::Module& module) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream)) fault("invalid LLVM IR: " + problems);
}

std::string generateCode(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    fault("LLVM cannot write object files for this machine");
  passes.run(module);
  return std::string(object);
}

void widenArguments(llvm::Module& module, Widening widening) {
  if (widening == Widening::To32Bits) return;
  for (llvm::Function& function : module) {
    widenAll(function, function.getReturnType(), llvm::make_pointer_range(function.args()), widening);
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
        widenAll(*call, call->getType(), call->args(), widening);
  }
}

} // namespace hasten::backend
