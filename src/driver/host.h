// Facts about this installation, interpreter and machine.
#pragma once

#include "driver/files.h"

namespace hasten::driver {

std::string_view version();
/// Empty when it is not set.
std::string environment(const char* name);
/// Set, and not to 0.
bool isSwitchedOn(const char* name);

/// The directory of the `hasten` package.
const fs::path& packageDirectory();
/// Leaves no sign that the `hasten` package has been imported.
void forgetPackage();
/// Names this build of the compiler, the prelude and the runtime.
std::string buildId();
/// All that makes this interpreter compile or run the same source differently from another.
std::string interpreterIdentity();
/// Only what makes it compile differently, so that applications started in other ways share a library's
/// build.
std::string bytecodeIdentity();
/// The processor's model and features, as opaque bytes.
std::string processorIdentity();
/// The names of the features that a `--host-cpu` build may use.
std::vector<std::string> processorFeatures();

/// The interpreter with the options that it was given, ready for a script's name to follow.
std::vector<std::string> pythonCommand();
/// The command that started Hasten, without Hasten's arguments.
std::vector<std::string> hastenCommand();

} // namespace hasten::driver
