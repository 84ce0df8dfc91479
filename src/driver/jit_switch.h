// A switch stands where the entry does in a prologue (see runtime/abi.h), and leads to an entry that can be
// replaced. So a `@jit` function keeps one code object, by which other native code recognizes it.
#pragma once

#include "driver/python.h"

namespace hasten::driver {

/// The `make_switch` of python/hasten/_driver.pyi.
PyObject* makeJitSwitch(PyObject* module, PyObject* observer);

} // namespace hasten::driver
