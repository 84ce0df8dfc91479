// Formats Python source: a pass of our own, and then the project's formatter.
#pragma once

#include "driver/project.h"

namespace hasten::driver {

/// The built-in pass alone, which gives the same bytes on every machine. `content` is a file's bytes, and
/// keeps its encoding and line ends. `file` need not exist: it says where the module's siblings are.
/// Throws Failure for a syntax error.
std::string normalizeSource(const std::string& content, const fs::path& file, const Project& project);

/// The built-in pass and then the formatter that `format.backend` chooses, with the settings that it has for
/// `file`. Writes nothing. Also throws Failure if the formatter fails, or is named and not installed.
std::string formatSource(const std::string& content, const fs::path& file, const Project& project);

} // namespace hasten::driver
