#pragma once

#include "driver/artifact.h"

namespace hasten::driver {

/// Has Python's own import system run compiled code for the modules in `program`, the main one included if
/// `runpy` is going to ask for it. Does nothing when there are none.
/// A `bequest` from child_processes.h is handed over when the program imports `multiprocessing`.
void serveCompiledModules(LoadedProgram program, const py::Object& bequest);

/// The same for a loader of the `hasten` package, which asks. Each module is given out once, if it is
/// current.
std::optional<CompiledModule> takeCompiledModule(const std::string& name, const std::string& file,
                                                 bool isImporting);

void rememberCompiledCode(const LoadedProgram& program);
/// The remembered code of a source file, if that has not changed. Otherwise null.
py::Object compiledCodeOf(const std::string& file);

} // namespace hasten::driver
