#pragma once

#include "driver/options.h"

namespace hasten::driver {

/// `hasten build --warm`: puts in the cache what `hasten run` and the import hook would build on first use.
/// Returns the exit status.
int warmCache(const Options& options);

} // namespace hasten::driver
