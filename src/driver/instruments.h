// `--sanitize`, `--prover`, `--profile` and `--pgo`, and the settings of the same names.
#pragma once

#include "driver/job.h"

namespace hasten::driver {

/// Throws Failure for a sanitizer, a solver or a profile that is not there.
void configureInstruments(Job& job, const Options& options);
/// All of that which a build depends on.
std::string identityOfInstruments(const CompileRequest& request);
/// Says which functions the profile no longer fits.
void warnOfStaleProfile(const Report& report, const CompileRequest& request);

} // namespace hasten::driver
