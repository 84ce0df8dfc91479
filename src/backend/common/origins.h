#pragma once

#include "ir/ir.h"

namespace hasten::backend {

/// Where a function was written. One that has no origin has an empty `file`, and gets no line table.
struct Origin {
  /// The name that imports its module. It is empty for the main module.
  std::string module;
  std::string file;
  int32_t line = 0;
  bool isPrelude = false;
};

using Origins = Table<ir::FunctionId, Origin>;

} // namespace hasten::backend
