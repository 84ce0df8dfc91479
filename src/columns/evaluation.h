#pragma once

#include "columns/handle.h"

#include <span>

namespace hasten::columns {

/// The value of a region with one output, or None if the library would be as fast. docs/regions.md has the
/// form of `nodes`, and python/hasten/plugins/pandas/glue.py says what `glue` provides.
Handle evaluateRegion(const Handle& glue, const Handle& nodes, std::span<PyObject* const> leaves);

} // namespace hasten::columns
