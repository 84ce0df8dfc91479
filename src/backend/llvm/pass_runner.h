// LLVM's pass builder for a machine, with the analyses that its passes ask for.
#pragma once

#include "support/fault.h"

#include <llvm/Passes/PassBuilder.h>

namespace hasten::backend {

class PassRunner {
public:
  explicit PassRunner(llvm::TargetMachine& machine) : builder(&machine) {
    builder.registerModuleAnalyses(modules_);
    builder.registerCGSCCAnalyses(cycles_);
    builder.registerFunctionAnalyses(functions_);
    builder.registerLoopAnalyses(loops_);
    builder.crossRegisterProxies(loops_, functions_, cycles_, modules_);
  }

  /// The pipeline is spelled as for `opt -passes`.
  void run(llvm::Module& module, llvm::StringRef pipeline) {
    llvm::ModulePassManager passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
      fault(llvm::toString(std::move(error)));
    passes.run(module, modules_);
  }

  llvm::PassBuilder builder;

private:
  // Each refers to those before it, so they have to be destroyed in this order's reverse.
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager cycles_;
  llvm::ModuleAnalysisManager modules_;
};

} // namespace hasten::backend
