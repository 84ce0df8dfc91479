#pragma once

#include <llvm/IR/PassManager.h>

namespace hasten::backend {

/// Makes the checks of an innermost loop once, before it starts.
///
/// A check is a branch that almost always goes one way. If its outcome is the same in every round, or follows
/// from the first and last values of a counter, it becomes a guard in front of the loop. When a guard fails,
/// an untouched copy of the loop runs instead, so errors still come at the right moment. The loads that a
/// check protected then move out as well, and with them the next checks:
///     for j in range(n): total += table[i][j]     # tests i, loads the row, tests n against its length
///
/// Needs rotated loops, before indvars turns their comparisons into equalities. Leaves constant branches.
struct HoistChecks : llvm::PassInfoMixin<HoistChecks> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

/// Where the block almost always goes. Null unless it ends with a check.
llvm::BasicBlock* usualSuccessor(llvm::BasicBlock& block);

} // namespace hasten::backend
