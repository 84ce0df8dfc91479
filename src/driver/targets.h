// What the targets of `hasten build` stand for, and where their files go in what it writes.
#pragma once

#include "driver/job.h"

namespace hasten::driver {

/// How a built program starts.
struct Start {
  enum class Kind : uint8_t { Script, Module, Directory };
  Kind kind = Kind::Script;
  /// The script's file name or the module's name. Empty for a directory.
  std::string name;
};

struct Target {
  /// Of the launcher and the manifest.
  std::string name;
  Job job;
  /// Absent for a library.
  std::optional<Start> start;
  /// For a library, the modules that are to be compiled.
  ModuleFiles modules;
};

/// Throws Failure when a target names nothing that can be built.
Target resolveTargets(const Options& options);

/// The outermost package around each module that is not a namespace package, or else the module itself.
/// Importing a module imports its root first.
ModuleFiles rootsOf(const ModuleFiles& modules, const std::vector<std::string>& searchPath);
bool isDottedName(const std::string& name);
bool isPackageFile(const fs::path& file);
/// The module's file as a path from an entry of `sys.path`, such as `app/hot.py`.
fs::path placeOf(const std::string& name, const fs::path& file);

} // namespace hasten::driver
