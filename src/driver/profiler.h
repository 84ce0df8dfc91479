// Gathers what profiled code counts, and samples the line that it is on.
#pragma once

#include "driver/files.h"

namespace hasten::driver {

/// The counts are added to the file as the process exits. Throws Failure now if that is there and is no
/// profile.
void startProfiling(const fs::path& file);

} // namespace hasten::driver
