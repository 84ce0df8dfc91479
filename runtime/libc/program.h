#pragma once

#include "runtime/image.h"
#include "runtime/runtime.h"

#include <cstddef>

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
/// To stderr.
void printLastLine(PyObject* exception);

/// Generated code looks every 1,024 calls, so this much of a stack stays free below its floor.
constexpr size_t kStackReserve = size_t{8} << 20;
/// Recursion raises MemoryError below this address.
const char* exchangeStackFloor(const char* floor);

} // namespace hasten::runtime
