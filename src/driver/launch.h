// Hands the interpreter over to the program, in the state in which `python` would have started it.
#pragma once

#include "driver/artifact.h"
#include "driver/job.h"

namespace hasten::driver {

enum class LaunchKind : uint8_t {
  Script,    ///< python FILE
  Module,    ///< python -m NAME
  PathEntry, ///< python DIRECTORY, or a zip file
};

LaunchKind launchKind(const Options& options);

/// Runs the program and then ends the process, as `python` does.
[[noreturn]] void launch(LaunchKind kind, const Job& job, const Options& options, LoadedProgram program,
                         const py::Object& bequest);

} // namespace hasten::driver
