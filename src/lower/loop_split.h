// Reads a `for` loop for what one round could do to another. It knows nothing of types: the specializer
// checks what the names turn out to hold, and the generated code that no two of them share memory.
#pragma once

#include "lower/program.h"
#include "syntax/scopes.h"

namespace hasten::lower {

/// What lowering needs in order to split a loop.
struct LoopSplit {
  /// Its place in SourceFunction::parallelLoops.
  size_t number = 0;
  /// Each use of each of ParallelLoop::paths.
  std::vector<syntax::Nodes> uses;
  /// The statements that update each of ParallelLoop::totals.
  std::vector<syntax::Nodes> updates;
  /// The least that is added to the loop's variable in a subscript of something that it writes, or 0 if that
  /// is more. 1 if it writes nothing.
  int64_t lowestOffset = 1;
  bool reassociates = false;
};

/// Fills in `loop`. The result means nothing if that then has an obstacle.
LoopSplit planSplit(const syntax::Scope& scope, syntax::Node statement, ParallelLoop& loop);

} // namespace hasten::lower
