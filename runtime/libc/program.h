#pragma once

#include "runtime/runtime.h"

namespace hasten::runtime {

/// Fills `hasten_constants`. False if there is no memory.
bool loadProgram();
/// What every native function is given.
HastenThread* onlyThread();
/// That of its traceback, without the end of the line. Null if there is no room.
PyObject* lastLineOf(PyObject* exception);

} // namespace hasten::runtime
