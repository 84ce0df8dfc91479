// Syntax errors, in CPython's own words. Nothing here runs the source.
#pragma once

#include "driver/cache.h"
#include "driver/job.h"

namespace hasten::driver {

/// What `python FILE` would print. Its reader of scripts is not the one behind `import` and `compile`: it
/// words some errors differently, and is stricter about encodings.
std::optional<std::string> syntaxErrorOfScript(const std::string& file);
/// What a traceback of importing the file would end with.
std::optional<std::string> syntaxErrorOfModule(const std::string& file);

/// Prints why the compiler found the job invalid.
void printSyntaxError(const Job& job);
/// Such a module does not stop a build, since the program may never import it, or may catch the error.
void warnOfBrokenModules(const std::vector<Dependency>& inputs, const Report& report);

} // namespace hasten::driver
