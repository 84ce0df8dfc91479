// Writes the code that does several rounds of a straight loop at once, or none of them.
#pragma once

#include "backend/llvm/straight_loop.h"
#include "backend/llvm/vector_math.h"

#include <llvm/IR/IRBuilder.h>

namespace hasten::backend {

/// What is computed once, in front of the loop.
struct LoopStart {
  llvm::function_ref<llvm::Value*(const llvm::SCEV*)> expand;
  VectorMath math;
  /// Otherwise the rounds only share their checks.
  bool usesVectors = true;
  /// The loads and stores that have been tested to move by their own size. Any other store stays in one
  /// place.
  llvm::SmallPtrSet<llvm::Instruction*, 16> dense;
  /// Pairs of a load that does not move and a store that may reach it.
  llvm::SmallVector<std::pair<llvm::Instruction*, llvm::Instruction*>> hazards;
};

/// The counter's value in that round.
llvm::Value* counterAt(llvm::IRBuilderBase& builder, const LoopStart& start,
                       const llvm::SCEVAddRecExpr& counter, llvm::Value* round);

/// The widest lane that the loop's vectors would need, in bits.
unsigned widestLane(const StraightLoop& loop, llvm::ScalarEvolution& evolution);

/// Writes `width` rounds from `round` on, given the recurrences' values, and gives their new ones. If any
/// check would fail in any of them, control goes to `failed` before anything is stored.
llvm::SmallVector<llvm::Value*> writeWideRound(llvm::IRBuilder<>& builder, const StraightLoop& loop,
                                               llvm::ScalarEvolution& evolution, const LoopStart& start,
                                               unsigned width, llvm::Value* round,
                                               llvm::ArrayRef<llvm::Value*> recurrences,
                                               llvm::BasicBlock* failed);

} // namespace hasten::backend
