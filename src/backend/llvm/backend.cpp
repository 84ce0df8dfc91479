// From a module of narrowed IR to an artifact: each tier is emitted, optimized if hot, and compiled on a
// thread of its own; then the two are linked with the runtime.
#include "backend/llvm/backend.h"

#include "backend/llvm/link.h"
#include "backend/llvm/optimize.h"
#include "backend/llvm/recovery.h"
#include "backend/llvm/unit.h"
#include "support/fault.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <future>

namespace hasten::backend {
namespace {

const llvm::Target& hostTarget(const llvm::Triple& triple) {
  static const llvm::Target* const target = [&] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
    std::string error;
    const llvm::Target* found = llvm::TargetRegistry::lookupTarget(triple, error);
    HASTEN_ASSERT(found, error);
    return found;
  }();
  return *target;
}

std::unique_ptr<llvm::TargetMachine> makeMachine(Tier tier, const LlvmOptions& options) {
  llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string cpu = triple.getArch() == llvm::Triple::x86_64 ? "x86-64" : "generic";
  llvm::SubtargetFeatures features;
  // Cold code gains nothing from the processor's features.
  if (options.hostCpu && tier == Tier::Hot) {
    cpu = llvm::sys::getHostCPUName();
    for (const auto& feature : llvm::sys::getHostCPUFeatures())
      features.AddFeature(feature.first(), feature.second);
  }
  llvm::TargetOptions targetOptions;
  targetOptions.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  auto level = llvm::CodeGenOpt::getLevel(tier == Tier::Hot ? options.optLevel : 0);
  HASTEN_ASSERT(level, "there is no optimization level " + std::to_string(options.optLevel));
  return std::unique_ptr<llvm::TargetMachine>(hostTarget(triple).createTargetMachine(
      triple, cpu, features.getString(), targetOptions, llvm::Reloc::PIC_, std::nullopt, *level));
}

/// By default LLVM would print these, and exit on an error.
void handleDiagnostic(const llvm::DiagnosticInfo* diagnostic, void*) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  std::string message;
  llvm::raw_string_ostream stream(message);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
  abandonWork(message.c_str());
}

void configure(llvm::LLVMContext& context) {
  context.setDiscardValueNames(true);
  context.setDiagnosticHandlerCallBack(handleDiagnostic);
}

/// This is cheap, and invalid IR could otherwise compile to wrong code.
void verify(const llvm::Module& module) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream)) fault("invalid LLVM IR: " + problems);
}

/// One program, on its way through the backend.
class Compilation {
public:
  Compilation(const ir::Module& source, std::string_view payload, const LlvmOptions& options)
      : source_(source), payload_(payload), options_(options), plan_(makePlan(source, options.optLevel > 0)) {
  }

  bool hasHotCode() const {
    return llvm::any_of(plan_, [](const FunctionPlan& function) { return function.tier == Tier::Hot; });
  }

  std::unique_ptr<llvm::Module> translate(Tier tier, llvm::LLVMContext& context,
                                          llvm::TargetMachine& machine) const {
    auto module = std::make_unique<llvm::Module>(tier == Tier::Hot ? "hot" : "cold", context);
    module->setTargetTriple(machine.getTargetTriple());
    module->setDataLayout(machine.createDataLayout());
    module->setPICLevel(llvm::PICLevel::BigPIC);
    Unit unit(source_, plan_, tier, *module);
    emitFunctions(unit);
    if (tier == Tier::Cold) emitProgram(unit, payload_);

    verify(*module);
    if (tier == Tier::Hot) {
      optimize(*module, machine, options_);
      verify(*module);
    }
    expandWideDivisions(*module);
    return module;
  }

  /// The contents of an object file.
  std::string compile(Tier tier) const {
    llvm::SmallString<0> object;
    runRecoverably([&] {
      llvm::LLVMContext context;
      configure(context);
      std::unique_ptr<llvm::TargetMachine> machine = makeMachine(tier, options_);
      std::unique_ptr<llvm::Module> module = translate(tier, context, *machine);
      llvm::raw_svector_ostream stream(object);
      llvm::legacy::PassManager passes;
      if (machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile))
        fault("LLVM cannot write object files for this machine");
      passes.run(*module);
    });
    return std::string(object);
  }

private:
  const ir::Module& source_;
  std::string_view payload_;
  const LlvmOptions& options_;
  Plan plan_;
};

} // namespace

std::string emitLlvmIr(const ir::Module& module, const LlvmOptions& options) {
  LlvmSession session;
  Compilation compilation(module, "", options);
  std::string text;
  runRecoverably([&] {
    llvm::LLVMContext context;
    configure(context);
    auto translate = [&](Tier tier) {
      return compilation.translate(tier, context, *makeMachine(tier, options));
    };
    std::unique_ptr<llvm::Module> whole = translate(Tier::Cold);
    if (compilation.hasHotCode() && llvm::Linker::linkModules(*whole, translate(Tier::Hot)))
      fault("the hot and cold code do not link");
    llvm::raw_string_ostream stream(text);
    whole->print(stream, nullptr);
  });
  return text;
}

void buildArtifact(const ir::Module& module, std::string_view payload, const LlvmOptions& options,
                   const std::string& path) {
  LlvmSession session;
  Compilation compilation(module, payload, options);
  std::vector<std::string> objects;
  if (compilation.hasHotCode()) {
    // Where no thread can be started, this runs when it is waited for.
    auto cold = std::async(std::launch::async | std::launch::deferred,
                           [&] { return compilation.compile(Tier::Cold); });
    objects.push_back(compilation.compile(Tier::Hot));
    objects.push_back(cold.get());
  } else {
    objects.push_back(compilation.compile(Tier::Cold));
  }
  linkArtifact(objects, options.runtimeDirectory + "/libhasten_runtime.a", path, options.extensionInits);
}

std::string llvmVersion() { return LLVM_VERSION_STRING; }

} // namespace hasten::backend
