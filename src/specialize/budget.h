// Keeps the analysis of each function within support/limits.h.
#pragma once

#include "lower/program.h"
#include "support/limits.h"

namespace hasten::specialize {

/// Thrown to give up the current pass. The function is left to CPython, and the fixpoint starts again.
struct OverLimit {
  SourceFunctionId function;
  std::string cause;
};

class Budget {
public:
  explicit Budget(const Program& program) : spent_(program.functions.size()) {}

  /// Counts one step for a function of the project.
  void spend(SourceFunctionId function) {
    if (++spent_[function] > limits::kMostSteps) throw OverLimit{function, limits::steps()};
  }

private:
  Table<SourceFunctionId, uint64_t> spent_;
};

} // namespace hasten::specialize
