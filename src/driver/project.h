// The project that a file belongs to, and its `[tool.hasten]` configuration.
#pragma once

#include "driver/files.h"
#include "support/safeguards.h"

#include <map>

namespace hasten::driver {

struct ToolSettings {
  std::string dynamicBoundaries = "explicit";
  bool infersAcrossFunctions = true;
  bool annotatesLocals = true;
  std::string implicitAny = "error";
  bool formatsConverted = false;
  std::string hoistClasses = "safe";
  std::string formatter = "auto";
  bool showsRemarks = false;
  /// With commas between, as `--sanitize` takes them.
  std::string sanitizers;
  std::string prover = "off";
  fs::path profile;
};

struct Project {
  /// The nearest directory with a pyproject.toml or a .git; failing that, the one where the search began.
  fs::path root;
  /// Empty when no file configures Hasten.
  fs::path configFile;
  int optLevel = 2;
  /// Empty when the user has no home to put it in.
  fs::path cacheDirectory;
  std::vector<fs::path> sourceRoots;
  bool strict = true;
  /// The lines of the keys under `backends`, such as "js" and "js.indent". Python reads their values.
  std::map<std::string, int> backendLines;
  /// The modules and packages whose `.py` files the import hook serves.
  std::vector<std::string> modules;
  /// When false, the hook compiles nothing.
  bool nativeImport = true;
  /// For a parallel loop. With 0 the machine decides.
  int threads = 0;
  Safeguards safeguards = Safeguards::Hoisted;
  /// The plugins that the configuration names, and whether each is enabled.
  std::map<std::string, bool> plugins;
  /// `build-execution = "allow"`: `build` runs the plugins' hooks, which may import the project.
  bool allowsBuildExecution = false;
  /// The settings of the developer's tools, as docs/configuration.md lists them.
  ToolSettings tools;
};

/// Throws Failure, naming file and line, when the configuration is wrong.
Project findProject(const fs::path& directory);

} // namespace hasten::driver
