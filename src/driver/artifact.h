// A compiled program, loaded into this process.
#pragma once

#include "driver/python.h"

#include "driver/cache.h"
#include "support/module_files.h"

namespace hasten::driver {

struct CompiledModule {
  std::string name;
  /// The source that it was compiled from.
  Dependency source;
  py::Object code;
  /// CPython gives warnings when it compiles the source.
  bool warns = false;
  /// Its place among the artifact's modules.
  long index = 0;
};

/// Default-constructed, it stands for a program that runs as plain Python.
struct LoadedProgram {
  std::optional<CompiledModule> main;
  std::vector<CompiledModule> imports;
  /// Gives (native entries, Python fallbacks, guard exits).
  py::Object readCounters;
  /// A library's `adopt`: see runtime/abi.h.
  py::Object adopt;
};

/// The system would not map the artifact, as on a file system mounted `noexec`.
class LoadFailure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Throws LoadFailure, or InternalFault when the artifact's own start-up fails.
/// `moved` gives the present files of modules that are no longer where they were compiled.
LoadedProgram loadArtifact(const Build& build, const ModuleFiles& moved = {});

} // namespace hasten::driver
