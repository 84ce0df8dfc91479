#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// Raises a NameError whose `name` lets the traceback suggest a spelling.
void raiseNameError(PyObject* message, PyObject* name);

} // namespace hasten::runtime
