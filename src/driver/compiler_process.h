// How a process that compiles tells its parent the outcome: through files in the directory of the artifact.
#pragma once

#include "driver/cache.h"
#include "driver/python.h"

#include <functional>
#include <sys/types.h>

namespace hasten::driver {

void writeObject(const fs::path& file, const py::Object& value);
/// Absent when the file is missing or cut short.
std::optional<py::Object> readObject(const fs::path& file);

/// Where the child's stderr goes. Absent if it keeps the parent's.
std::optional<fs::path> errorsFileIn(const fs::path& directory);

/// The child's side.
void leaveOutcome(const fs::path& directory, const std::function<std::optional<Build>()>& compile);

/// Gives or throws what `compile` did there. Throws py::Raised when a signal handler interrupts the wait.
std::optional<Build> awaitOutcome(pid_t process, const fs::path& directory);

} // namespace hasten::driver
