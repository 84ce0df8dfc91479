// `hasten build --ext-module`: one extension file that holds the ufuncs which a module or package exports.
#pragma once

#include "driver/targets.h"

namespace hasten::driver {

struct UfuncModule {
  /// A library of the target and all that it imports from its own sources.
  Target target;
  fs::path output;

  /// Nothing if the options ask for an ordinary build, or the target has no ufunc. Throws Failure.
  static std::optional<UfuncModule> find(const Options& options);
  void write(const fs::path& artifact) const;
};

} // namespace hasten::driver
