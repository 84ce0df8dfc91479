// Finds the plugins, builtin and installed, and lends them to the compiler.
#pragma once

#include "driver/cache.h"
#include "driver/job.h"
#include "driver/plugin_manifest.h"

namespace hasten::driver {

struct FoundPlugin {
  std::string name;
  /// The package that installed it, with its version. Empty for a builtin one.
  std::string origin;
  fs::path directory;
  PluginManifest manifest;
  /// For each of its libraries: the installed version, or empty.
  std::vector<std::string> versions;
  /// Why it is broken, with the code.
  std::string problem;

  bool supports(size_t library) const;
  /// What a build that uses it depends on.
  std::string input() const;
  std::string blame(const std::string& code, const std::string& cause) const;
};

std::vector<FoundPlugin> findPlugins();

/// For one build. It looks for plugins only when the compiler first asks for one.
class Plugins final : public PluginFinder {
public:
  explicit Plugins(const Project& project) : settings_(project.plugins) {}

  const Plugin* find(const std::string& library) noexcept override;
  SourceText modelsFor(const Plugin& plugin, const std::vector<SourceText>& sources) noexcept override;
  bool isTurnedOff(const std::string& name) const noexcept override;

  void setEnabled(const std::string& name, bool isEnabled) { settings_[name] = isEnabled; }
  /// Those that the compiler has been given.
  const std::vector<const FoundPlugin*>& used() const { return used_; }
  /// What the answers so far depend on.
  const std::vector<Input>& inputs() const { return inputs_; }

private:
  void search();

  std::map<std::string, bool> settings_;
  std::optional<std::vector<FoundPlugin>> found_;
  std::vector<const FoundPlugin*> used_;
  std::vector<Input> inputs_;
};

/// False for what is to run where the libraries, or Hasten itself, may be others.
bool takesPlugins(const CompileRequest& request);
/// For `@pure`, as the manifests write them.
std::vector<std::string> pureFunctionsOfPlugins(const Project& project);
/// If the configuration allows that. Throws Failure when a hook raises.
void runBuildHooks(const Job& job, const Build& build, const fs::path& output);
/// Those of the plugins that it has used.
std::vector<std::string> startHooksOf(const Build& build);
/// Just before the program runs. `directory` is the one that the build hooks were given.
void runStartHooks(const std::vector<std::string>& hooks, const fs::path& directory);

/// What `doctor` says of one.
struct PluginStatus {
  std::string summary;
  std::string problem;
};
std::vector<PluginStatus> surveyPlugins(const Project& project);

} // namespace hasten::driver
