// A process that `multiprocessing` spawns imports the program anew, and not as `__main__`, so the program's
// artifact is of no use to it. It gets the same modules as libraries, which it compiles unless `hasten build`
// has done so: see `Bequest` in python/hasten/_hook.py.
#pragma once

#include "driver/artifact.h"
#include "driver/targets.h"

namespace hasten::driver {

/// The `Settings` for such children. Null unless the program has native code, and looks as if it had
/// children.
py::Object bequestOf(const LoadedProgram& program, const CompileRequest& request);

/// The main module's name in such a library: `MODULE` of python/hasten/_live_code.py.
constexpr const char* kMainInWorkers = "__hasten_source__";

/// The one library that `hasten build` makes for a program's children. Absent unless it looks as if it had
/// any.
std::optional<Job> jobForWorkers(const Target& target, const ModuleFiles& modules);
py::Object bequestOfPrebuilt(const fs::path& manifest);

/// Hands a bequest to `multiprocessing`, and leaves no module of ours for the program to see.
void bequeath(const py::Object& bequest);

} // namespace hasten::driver
