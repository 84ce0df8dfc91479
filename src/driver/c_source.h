// The driver's part of the C backend: which flags go with what, `--keep-c` and `--format`.
#pragma once

#include "driver/job.h"

namespace hasten::driver {

/// For `emit` and `build`. Throws Failure if a flag of the C backend would have no effect.
void checkCFlags(const Options& options);

/// Completes the job's options for the C backend. Throws Failure if they do not suit the project's, or if a
/// file that Hasten has not written is where `--keep-c` would write.
void configureC(Job& job, const Options& options);

/// As clang-format lays it out for the project of `source`. Throws Failure.
std::string formatC(const std::string& text, const fs::path& source);

} // namespace hasten::driver
