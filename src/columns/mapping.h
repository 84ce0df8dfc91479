#pragma once

#include "columns/handle.h"

namespace hasten::columns {

/// `series.method(function)` for `apply` or `map`, as a native loop if the function has one. `looped` is set
/// once that has run.
Handle mapSeries(const Handle& glue, const Handle& series, const Handle& method, const Handle& function,
                 bool& looped);

} // namespace hasten::columns
