#pragma once

#include "driver/python.h"

namespace hasten::driver {

/// Adds to hasten._driver what the import hook, `@jit` and the cell magic call. python/hasten/_driver.pyi
/// describes each function. Negative on an error.
int addHookFunctions(PyObject* module);

} // namespace hasten::driver
