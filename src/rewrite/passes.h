// The rewrites of `migrate`, which spell a dynamic operation as the static one that it is equal to.
#pragma once

#include "rewrite/module.h"

namespace hasten::rewrite {

struct Rewrite {
  const Module* module;
  /// In the file as it was.
  Span span;
  std::string pass;
  std::string before, after;
};

/// `searchPath` is where the modules are that `modules` lacks.
std::vector<Rewrite> runPasses(Modules& modules, const std::vector<std::string>& searchPath);

} // namespace hasten::rewrite
