// The driver's part of the C backend: which flags go with what, `--keep-c` and `--format`.
#pragma once

#include "driver/files.h"
#include "driver/options.h"

namespace hasten::driver {

/// For `emit` and `build`. Throws Failure if a flag of the C backend would have no effect.
void checkCFlags(const Options& options);

/// Where `--keep-c` puts the source, or nothing without it. `root` is the project's. Throws Failure if a file
/// that Hasten has not written is there.
std::string keptSourceOf(const Options& options, const fs::path& root);

/// As clang-format lays it out for the project of `source`. Throws Failure.
std::string formatC(const std::string& text, const fs::path& source);

} // namespace hasten::driver
