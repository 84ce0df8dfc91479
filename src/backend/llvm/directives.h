// What `opt`, `inline` and `noinline` mean to LLVM's passes.
#pragma once

#include "ir/ir.h"

#include <llvm/IR/PassManager.h>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace hasten::backend {

/// The attribute of a function whose checks stay in their loops.
constexpr llvm::StringLiteral kPinsChecks = "hasten-pins-checks";

void applyDirectives(llvm::Function& function, const ir::Directives& directives);

/// Levels differ in what they do to loops, and a loop that is inlined would take its caller's.
void keepOptLevelsApart(llvm::Module& module, int programLevel);

/// Runs on each function the passes for its own level, or else for the program's.
class ByOptLevel : public llvm::PassInfoMixin<ByOptLevel> {
public:
  ByOptLevel(llvm::PassBuilder& builder, std::string (*passesFor)(int), int programLevel);
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

private:
  std::array<llvm::FunctionPassManager, 4> passes_;
  int programLevel_;
};

} // namespace hasten::backend
