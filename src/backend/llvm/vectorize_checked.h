// Vectorizes the innermost loops that LLVM cannot, because they check the values that they compute.
//
// Several rounds are computed and checked together before any of them stores. If a check fails, the loop as
// it was does those rounds one by one, so nothing is undone and each error or warning comes in its place.
// Needs: hoisted checks, and loops in simple form.
#pragma once

#include "backend/llvm/vector_math.h"

#include <llvm/IR/PassManager.h>

namespace hasten::backend {

class VectorizeChecked : public llvm::PassInfoMixin<VectorizeChecked> {
public:
  explicit VectorizeChecked(VectorMath math) : math_(math) {}
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) const;

private:
  VectorMath math_;
};

} // namespace hasten::backend
