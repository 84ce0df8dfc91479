// Writes what was inferred into the modules.
#pragma once

#include "rewrite/hoisting.h"
#include "rewrite/program.h"

namespace hasten::rewrite {

struct Settings {
  bool infersAcrossCalls = true;
  bool annotatesLocals = true;
  bool promotesBuffers = false;
  Hoisting hoisting = Hoisting::Safe;
};

struct Tally {
  int parameters = 0, results = 0, variables = 0;
  int hoistedClasses = 0, buffers = 0;

  int annotations() const { return parameters + results + variables; }
};

/// A parameter, by the module, its function's name and its own, since edits move it.
using ParameterName = std::tuple<const Module*, std::string, std::string>;

struct Outcome {
  std::map<const Module*, Tally> tallies;
  /// Those that could have been buffers, when that was not asked for.
  std::set<ParameterName> possibleBuffers;
};

/// Repeats until it finds nothing to add, so that it would leave its own output as it is.
Outcome annotate(Modules& modules, check::Workspace& workspace, const Settings& settings);

} // namespace hasten::rewrite
