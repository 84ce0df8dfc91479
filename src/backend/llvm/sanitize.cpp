#include "backend/llvm/sanitize.h"

#if HASTEN_SANITIZE
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Instrumentation/AddressSanitizer.h>
#endif

namespace hasten::backend {

void sanitizeIfConfigured([[maybe_unused]] llvm::Module& module) {
#if HASTEN_SANITIZE
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(llvm::Attribute::SanitizeAddress);
    // A report then shows where the memory was allocated and freed.
    function.addFnAttr("frame-pointer", "all");
  }
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager cycles;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.crossRegisterProxies(loops, functions, cycles, modules);
  // Calls in place of inline checks make far less code to compile.
  const llvm::AddressSanitizerOptions options{.UseAfterReturn =
                                                  llvm::AsanDetectStackUseAfterReturnMode::Never,
                                              .InstrumentationWithCallsThreshold = 0};
  llvm::AddressSanitizerPass(options, false).run(module, modules);
#endif
}

} // namespace hasten::backend
