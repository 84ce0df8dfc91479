// `hasten build --library`, and the same with POST's ABI.
#pragma once

#include "driver/job.h"

namespace hasten::driver {

/// Whether `build` is to write one.
inline bool buildsCLibrary(const Options& options) { return options.library || options.hasPostAbi(); }

/// `target` is a module's file or a package's directory. Throws Failure.
Job jobForCLibrary(const fs::path& target, const Options& options);

/// Puts the library, its header and its manifest where the options say, and gives the library's path.
/// `home` is the directory of its source, and `root` that of its project.
fs::path writeCLibrary(const std::string& name, const fs::path& artifact, const CInterface& interface,
                       const Options& options, const fs::path& home, const fs::path& root);

/// Gives the exit status.
int buildCLibrary(const Options& options);

} // namespace hasten::driver
