// Libraries that a running application asks for. Each is compiled in a process of its own, so the application
// keeps its threads, mocks and signals to itself, never loads LLVM, and outlives a crash of the compiler.
#pragma once

#include "driver/artifact.h"
#include "driver/job.h"

namespace hasten::driver {

struct OrderedLibrary {
  Build build;
  LoadedProgram program;
};

/// `order` is an `Order` of python/hasten/_driver.pyi. Each result has native state of its own, even if its
/// artifact has been loaded before. Absent when a module that is named does not compile.
/// Throws InternalFault, Failure, and py::Raised when a signal handler interrupts the wait.
std::optional<OrderedLibrary> obtainLibrary(const py::Object& order);

/// The compiling process's side: it finds the order in `directory`, and leaves the outcome there.
void carryOutOrder(const fs::path& directory);

} // namespace hasten::driver
