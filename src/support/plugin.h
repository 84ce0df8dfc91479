// What the compiler knows of a library's plugin. docs/plugins.md describes the manifest that it comes from.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace hasten {

struct SourceText {
  std::string path;
  std::string text;
};

struct Plugin {
  std::string name;
  /// The top-level modules that it stands for.
  std::vector<std::string> libraries;
  /// Prelude files.
  std::vector<SourceText> models;
  /// The dotted name of the module that its lowerings call, or empty.
  std::string glue;
  /// Its models work on NumPy's values, so it counts as an import of NumPy.
  bool usesNumpy = false;
  /// Importing its libraries gives no code a way to the program's globals.
  bool keepsProgramClosed = false;
  /// Last parts of the names that do after all, and of those that read their caller's variables.
  std::vector<std::string> opens;
  std::vector<std::string> readsFrames;
  /// The manifest's `regions` table, with a string as a list of one.
  std::map<std::string, std::vector<std::string>> regions;
};

/// The driver's knowledge of what is installed. Its methods need the GIL.
class PluginFinder {
public:
  virtual ~PluginFinder() = default;
  /// For the name of an installed top-level module. Null unless its plugin is there, sound and enabled.
  virtual const Plugin* find(const std::string& library) noexcept = 0;
  /// The prelude file that the plugin writes for a project with these sources. Its text may be empty.
  virtual SourceText modelsFor(const Plugin& plugin, const std::vector<SourceText>& sources) noexcept = 0;
  /// NumPy's models are the compiler's own, but the configuration turns them off in the same way.
  virtual bool isTurnedOff(const std::string& name) const noexcept = 0;
};

} // namespace hasten
