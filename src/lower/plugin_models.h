// The prelude files of a project's plugins, and the names of libraries that they model.
#pragma once

#include "lower/program.h"
#include "syntax/exposure.h"

namespace hasten::lower {

/// Its own files, and then the one that it writes for this project.
std::vector<SourceText> modelsOf(const Plugin& plugin, const syntax::Project& project, PluginFinder& finder);

/// Each name of a library that a plugin models, with all that it is under, as runtime/plugin_names.h spells
/// them. A library that the project may patch has none.
std::set<std::string, std::less<>> stableLibraryNames(const Program& program, const syntax::Project& project,
                                                      const syntax::Exposures& exposures);

} // namespace hasten::lower
