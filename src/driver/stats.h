#pragma once

#include "driver/python.h"

#include <array>

namespace hasten::driver {

/// Arranges for the file that HASTEN_STATS names, if any, to be written once the program's threads and
/// `atexit` handlers have finished. It has the sums over every `readCounters` given, which may be null,
/// and over every extension that has been imported.
void writeStatsAtExit(const py::Object& readCounters);

/// Those sums so far: native entries, Python fallbacks and guard exits.
std::array<long, 3> readCounters();

/// Collects native cycles, and gives the size of the native values that remain.
long measureLiveBytes();

} // namespace hasten::driver
