#pragma once

#include "runtime/image.h"
#include "runtime/runtime.h"

namespace hasten::runtime {

/// Fills `hasten_constants`. False if there is no memory.
bool loadProgram();
/// Does nothing for a site that names no error.
void raiseErrorOfSite(int64_t site);
/// Its line is 0 if the payload has none for the site.
image::Place placeOf(int64_t site);
/// What every native function is given.
HastenThread* onlyThread();
/// That of its traceback, without the end of the line. Null if there is no room.
PyObject* lastLineOf(PyObject* exception);

} // namespace hasten::runtime
