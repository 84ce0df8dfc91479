// A build that runs from its own directory: the library, the sources, a manifest and a launcher.
#pragma once

#include "driver/bundle.h"
#include "driver/library_order.h"
#include "driver/targets.h"

namespace hasten::driver {

/// Writes them all. `modules` are those that were compiled. Returns the place of the launcher, or of the
/// manifest if there is nothing to launch.
fs::path writePrebuilt(const Target& target, const Build& build, const ModuleFiles& modules, Bundle& bundle);

/// `run --prebuilt`. It throws Failure rather than run anything but what was built.
[[noreturn]] void launchPrebuilt(const Options& options);

/// What a process that such a run spawns is to use. `file` is the manifest. Throws Failure.
OrderedLibrary loadForWorker(const fs::path& file);

} // namespace hasten::driver
