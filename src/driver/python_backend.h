// `--backend python`: optimized bytecode, from src/bytecode and through the cache.
#pragma once

#include "driver/artifact.h"
#include "driver/job.h"

namespace hasten::driver {

/// For `run`. Whatever goes wrong on our side, the program can still run as it is. Throws Failure for an
/// option that is not this backend's.
LoadedProgram prepareBytecode(const Job& job, const Options& options);

/// For `build`. Gives the exit status.
int buildBytecode(const Options& options);

/// The main file of a job as this backend runs it, without its comments. Absent if it has a syntax error.
std::optional<std::string> optimizedSource(const Job& job);

} // namespace hasten::driver
