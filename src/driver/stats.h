#pragma once

#include "driver/python.h"

namespace hasten::driver {

/// Arranges for the file that HASTEN_STATS names, if any, to be written once the program's threads and
/// `atexit` handlers have finished. Without `readCounters` the counts are zero.
void writeStatsAtExit(const py::Object& readCounters);

} // namespace hasten::driver
