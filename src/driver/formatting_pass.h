// The built-in pass of `fmt`, on valid source in UTF-8.
#pragma once

#include "driver/python.h"

#include "driver/files.h"

namespace hasten::driver {

/// Moves each import of the vocabulary above the imports of modules that lie in `directories`, since it
/// installs the hook that finds a `.ppy` one. It crosses only other imports, and none that binds its names.
std::string orderImports(const std::string& text, const py::Object& tree,
                         const std::vector<fs::path>& directories);

/// Gives each parameter a line of its own where a `def` with annotations is on one line that is too long.
std::string wrapSignatures(const std::string& text, const py::Object& tree);

} // namespace hasten::driver
