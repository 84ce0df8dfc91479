// The specializer: from a lowered program to typed IR, by one whole-program fixpoint.
#pragma once

#include "lower/program.h"

namespace hasten::specialize {

struct Result {
  /// At Stage::Specialized. It has no functions when nothing is worth compiling.
  ir::Module module;
  Report report;
  /// What each of the module's functions is an instance of.
  Table<ir::FunctionId, SourceFunctionId> sources;
};

/// With `compileAll`, a function is compiled even if it would gain nothing.
Result specialize(Program& program, bool compileAll);

} // namespace hasten::specialize
