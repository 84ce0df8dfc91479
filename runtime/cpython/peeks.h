// A thread without the GIL cannot read a module's dict. So once any thread has released it, a peek keeps the
// value that it found, and uses that for as long as the dict's version stays the same.
#pragma once

#include "runtime/cpython/objects.h"

namespace hasten::runtime {

[[gnu::cold]] PyObject* peekUncached(HastenGlobalPeek& peek, PyObject* globals, PyObject* name);

} // namespace hasten::runtime
