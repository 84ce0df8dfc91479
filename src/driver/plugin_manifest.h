// Reads a plugin's `plugin.toml`. docs/plugins.md describes it.
#pragma once

#include "driver/files.h"
#include "support/plugin.h"

namespace hasten::driver {

struct PluginManifest {
  struct Requirement {
    std::string distribution;
    std::string versions;
  };

  Plugin plugin;
  /// For each of its libraries.
  std::vector<Requirement> requirements;
  std::vector<std::string> pure;
  /// As in "hasten.plugins.jax.hook:export", or empty.
  std::string modelsHook;
  std::string buildHook;
  std::string startHook;
};

/// `package` is the dotted name of `directory`. Throws Failure, naming file and line.
PluginManifest readPluginManifest(const std::string& name, const std::string& package,
                                  const fs::path& directory);

} // namespace hasten::driver
