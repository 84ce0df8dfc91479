#pragma once

#include "runtime/libc/objects.h"

namespace hasten::runtime {

/// Raises the subclass of OSError that goes with a value of `errno`.
[[gnu::cold]] std::nullptr_t raiseOsError(int number, PyObject* path = nullptr);

} // namespace hasten::runtime
