// Exceptions that come from firmware, and those that leave the kernel.
#pragma once

#include "runtime/runtime.h"

namespace hasten::runtime {

/// Raises what `hasten_device_exception` points to, and clears that.
[[gnu::cold]] void raiseFromDevice();
/// Tells firmware of the frames that it has passed, and then of the exception itself.
[[gnu::cold]] void reportUncaught(PyObject* exception);

/// `str`, once an exception may need it. Being volatile keeps LLVM from calling its one value directly.
extern PyObject* (*volatile showException)(PyObject*);

} // namespace hasten::runtime
