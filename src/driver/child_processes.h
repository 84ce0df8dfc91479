// A process that `multiprocessing` spawns imports the program anew, and not as `__main__`, so the program's
// artifact is of no use to it. It compiles the same modules as libraries: see `Bequest` in
// python/hasten/_hook.py.
#pragma once

#include "driver/artifact.h"
#include "driver/job.h"

namespace hasten::driver {

/// The `Settings` for such children. Null unless the program has native code, and looks as if it had
/// children.
py::Object bequestOf(const LoadedProgram& program, const CompileRequest& request);

/// Hands it to `multiprocessing`, and leaves no module of ours for the program to see.
void bequeath(const py::Object& bequest);

} // namespace hasten::driver
