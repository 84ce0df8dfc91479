// Makes the tests that floats are finite cheap. Arithmetic on NumPy's scalars has one after most statements.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>

namespace hasten::backend {

/// A condition, and the outcome that is wanted of it.
struct Wanted {
  llvm::Value* condition;
  bool outcome;
};

/// What lets the check stay on its usual way.
Wanted passing(llvm::Instruction& check);

/// A condition taken apart. It has the wanted outcome exactly if all of these hold.
struct Requirements {
  explicit Requirements(Wanted whole);

  llvm::SmallVector<llvm::Value*> finite;
  llvm::SmallVector<Wanted> others;
};

/// A float whose being finite is enough for the outcome, or null.
llvm::Value* sufficientIfFinite(Wanted wanted);

/// Conditions of which one is true exactly if a value is not finite, lane by lane for vectors.
llvm::SmallVector<llvm::Value*> anyNotFinite(llvm::IRBuilderBase& builder,
                                             llvm::ArrayRef<llvm::Value*> values);

/// Gives each check one comparison for all of its floats, and moves what excuses an infinity off the usual
/// path. LLVM would test the bits of each in the integer registers.
/// Needs: vectorized loops, because the result no longer looks like a test of finiteness.
struct MergeFiniteTests : llvm::PassInfoMixin<MergeFiniteTests> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

} // namespace hasten::backend
