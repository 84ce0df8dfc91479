#include "backend/llvm/retarget.h"

#include "support/fault.h"
#include "support/refusal.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <mutex>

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
    // Most of these are the stand-ins of link.cpp.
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

void requireBackend(const TargetInfo& target) {
  if (!findBackend(target))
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
  const llvm::Target* backend = findBackend(target);
  HASTEN_ASSERT(backend, "there is no backend for " + std::string(target.triple));
  return std::unique_ptr<llvm::TargetMachine>(
      backend->createTargetMachine(llvm::Triple(llvm::StringRef(target.llvmTriple)), cpu,
                                   features.getString(), options, llvm::Reloc::PIC_, std::nullopt, level));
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

std::unique_ptr<llvm::Module> translatePortableRuntime(const std::string& directory,
                                                       llvm::LLVMContext& context,
                                                       llvm::TargetMachine& machine) {
  const std::string path = directory + "/portable.bc";
  std::unique_ptr<llvm::Module> runtime = readRuntime(path, context, machine);
  if (llvm::Error error = runtime->materializeAll())
    fault("cannot read " + path + ": " + llvm::toString(std::move(error)));
  // They describe the ABI of the machine that built Hasten.
  if (llvm::NamedMDNode* flags = runtime->getModuleFlagsMetadata()) flags->eraseFromParent();
  runtime->setPICLevel(llvm::PICLevel::BigPIC);
  // It is one object, of which a program keeps only what it uses.
  machine.Options.FunctionSections = machine.Options.DataSections = true;

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager cycles;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(cycles);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, cycles, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(*runtime, modules);
  return runtime;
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
