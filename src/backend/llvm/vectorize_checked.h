// Vectorizes the innermost loops that LLVM cannot, because they check the values that they compute.
//
// Several rounds are computed and checked together before any of them stores. If a check fails, the loop as
// it was does those rounds one by one, so nothing is undone and each error or warning comes in its place.
// Needs: hoisted checks, and loops in simple form.
#pragma once

#include <llvm/IR/PassManager.h>

namespace hasten::backend {

struct VectorizeChecked : llvm::PassInfoMixin<VectorizeChecked> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

} // namespace hasten::backend
