// The passes between the specializer and a backend, in the order that they run. Each file opens with its
// pass's contract.
#pragma once

#include "ir/ir.h"

namespace hasten::optimize {

void simplify(ir::Module& module);

struct RemovedCheck {
  ir::FunctionId function;
  Span span;
  /// Otherwise it was for overflow.
  bool isBounds = false;
};
/// Throws Refusal if Z3's library cannot be loaded.
std::vector<RemovedCheck> removeProvedChecks(ir::Module& module, const std::string& solverLibrary);

void moveMemoryToStack(ir::Module& module);
void dropPolls(ir::Module& module);
void keepLowBits(ir::Module& module);
void expandWatches(ir::Module& module);
/// With `stressExits` above 0, every function gets a fast body, which also leaves at every Nth check.
void narrow(ir::Module& module, int stressExits);
void expandPositions(ir::Module& module);
void insertOwnership(ir::Module& module);

} // namespace hasten::optimize
