// `--target`, as the commands see it.
#pragma once

#include "driver/options.h"

namespace hasten::driver {

/// The usual spelling of `--target`, or nothing if that is not given. Throws Failure for a machine that the
/// LLVM backend does not know or cannot build this for. Another backend gets the name as it is.
std::string tripleOf(const Options& options);

/// All that a build for the triple depends on besides Hasten, for the cache's key.
std::string targetIdentity(const std::string& triple);

/// A line for each known target, with the host first: whether it can be built for, and what would run it.
std::vector<std::string> describeTargets();

} // namespace hasten::driver
