// The usual way round a counted loop whose other ways are all rare.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Instructions.h>

namespace hasten::backend {

class StraightLoop {
public:
  /// Nothing unless the usual way has checks, no other branch, and no effect but stores at steady strides.
  static std::optional<StraightLoop> find(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

  /// What the value is on the usual way, where a phi has only one source.
  llvm::Value* resolved(llvm::Value* value) const;
  /// Null unless it is a counter or an address that each round moves by the same amount.
  const llvm::SCEVAddRecExpr* counter(llvm::Value* value) const;
  /// Where a load or store points.
  const llvm::SCEV* address(llvm::Instruction* access) const;
  /// True if no load could depend on the check for its safety.
  bool onlyTestsData(llvm::Value* condition) const;
  /// The addition that is all that happens to the recurrence, if it may be reordered.
  llvm::Instruction* looseSumOf(llvm::PHINode* recurrence) const;
  /// True if all recurrences have one, and nothing depends on their values along the way but tests that they
  /// are finite.
  bool hasOnlyLooseSums() const;

  llvm::Loop* loop;
  /// The rounds that are sure to go back to the header, unless a check fails.
  const llvm::SCEV* fullRounds;
  /// The checks' branches, the stores, and what those and the recurrences need, in order. Counters are left
  /// out.
  llvm::SmallVector<llvm::Instruction*> steps;
  /// The phis of the header that are no counters.
  llvm::SmallVector<llvm::PHINode*> recurrences;
  /// Those and the steps that depend on one.
  llvm::SmallPtrSet<llvm::Value*, 16> serial;

private:
  StraightLoop(llvm::Loop& loop, llvm::ScalarEvolution& evolution) : loop(&loop), evolution_(&evolution) {}
  bool followUsualWay(llvm::SmallVectorImpl<llvm::Instruction*>& all);
  bool keepNeeded(llvm::ArrayRef<llvm::Instruction*> all);
  bool isInvariantAfterStart(const llvm::SCEV* expression) const;

  llvm::ScalarEvolution* evolution_;
  /// Each block of the usual way, and the one before it.
  llvm::DenseMap<llvm::BasicBlock*, llvm::BasicBlock*> previous_;
};

} // namespace hasten::backend
