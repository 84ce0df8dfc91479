// Does in 32 bits what generated code does in 64, for a machine that would need two registers and a carry.
// Needs: optimized code. Keeps: the CFG. Leaves: the wide instructions, most of them dead.
// It is sound because the lower half of a sum, a product or a bitwise result depends only on lower halves,
// and a value is rebuilt from its lower half only where its range fits.
#pragma once

#include <llvm/IR/PassManager.h>

namespace hasten::backend {

struct NarrowIntegers : llvm::PassInfoMixin<NarrowIntegers> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

} // namespace hasten::backend
