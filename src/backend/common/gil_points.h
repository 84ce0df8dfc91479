// Where native code may give up the GIL, and where it makes sure that it has it again.
//
// Nothing is given up until another thread asks, at a poll in a loop that can go round without the GIL. The
// code after that point may or may not hold it, so it checks before its first instruction that needs it:
//     while i < n: total += f(i)      # may release
//     print(total)                    # holds
// Slow paths that the runtime takes on its own, such as those of big ints, check for themselves.
#pragma once

#include "backend/common/peeks.h"
#include "backend/common/plan.h"

namespace hasten::backend {

struct GilPoints {
  /// Polls and depth checks that may release it, and jumps into long loops that have no poll.
  llvm::DenseSet<const ir::Inst*> releases;
  /// It has to be taken back before each of these.
  llvm::DenseSet<const ir::Inst*> holds;
  /// These count the object part of a union, which is mostly null. They take it back only if it is not.
  llvm::DenseSet<const ir::Inst*> guardedCounts;
  Peeks peeks;
};

/// Sets each function's `gil` and `meetsCollector`.
void planGil(const ir::Module& module, Plan& plan);

GilPoints findGilPoints(const ir::Module& module, const Plan& plan, ir::FunctionId id);

} // namespace hasten::backend
