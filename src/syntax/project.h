// Finds the modules that a program imports, as CPython would and without running any of them.
#pragma once

#include "support/module_files.h"
#include "support/plugin.h"
#include "syntax/source_file.h"

namespace hasten::syntax {

struct ProjectModule {
  std::string name;
  /// What a relative import starts from. A package's is its own name.
  std::string package;
  std::unique_ptr<SourceFile> file;
  /// The absolute names of the modules that its imports load, parent packages included.
  std::set<std::string> imports;

  /// The absolute name of the module in `from M import ...`; empty when that leaves the top package.
  std::string sourceOf(Node importFrom) const;
};

/// What an import of some name finds.
struct ImportTarget {
  enum class Origin : uint8_t { Missing, Project, Namespace, Standard, Installed, Unknown };
  Origin origin = Origin::Missing;
  const ProjectModule* module = nullptr;
  /// The `__path__` of a package of the project.
  std::vector<std::string> directories;
};

class Project {
public:
  Project(std::vector<std::string> searchPath, const std::vector<std::string>& roots, std::string ownPackage);

  /// Reads the main module and all that it leads to. False when it does not compile.
  bool load(const std::string& file, const std::string& package);
  /// The same for a main module that has no file.
  bool loadTree(const Object& tree, const std::string& path);
  /// Reads the named modules with their submodules, and `files`, and no other. False when one that is named
  /// or given is missing or does not compile.
  bool loadLibrary(const std::vector<std::string>& names, const ModuleFiles& files);
  /// As `load`, for a main module that only imports `entry`. `files` are the project's wherever they lie, and
  /// `texts` replace the contents of some. False when the entry is missing or does not compile.
  bool loadImporter(const std::string& entry, const ModuleFiles& files,
                    std::map<std::string, std::string> texts);
  bool isLibrary() const { return !library_.empty(); }
  /// Looks for an absolute dotted name, and reads the module if it is the project's.
  const ImportTarget& find(const std::string& name);
  /// What an earlier `find` gave; Missing if there was none.
  const ImportTarget& found(std::string_view name) const;

  /// True if a file on the search path may stand in for this top-level module of the standard library.
  bool mayShadow(const std::string& name) const;

  /// True if a program imports an installed NumPy 2, or a library imports any.
  bool hasNumpy2() const { return hasNumpy2_; }
  /// Counts as an import of it.
  void lookForNumpy();

  /// Asks for the plugins of the installed libraries that the modules import.
  void findPlugins(PluginFinder& finder);
  /// Null unless one of them stands for this top-level module.
  const Plugin* pluginOf(const std::string& library) const;

  std::vector<const Plugin*> plugins;
  /// The first is the main module, unless this is a library.
  std::deque<ProjectModule> modules;
  /// Each file that was read, and each whose absence mattered.
  std::map<std::string, std::optional<std::string>> inputs;

private:
  void followFromMain(std::unique_ptr<SourceFile> source, const std::string& package);
  ImportTarget locate(const std::string& name);
  ImportTarget locatePostMath();
  ImportTarget search(const std::string& name, const std::vector<std::string>& directories);
  std::optional<ImportTarget> searchFile(const std::string& name, const std::string& stem, bool isPackage);
  ImportTarget classify(const std::string& name, const std::string& path, bool isPackage);
  ImportTarget read(const std::string& name, const std::string& path, bool isPackage);
  bool isStandard(const std::string& path) const;
  /// True if it is under a root, or a link that is under a root leads to it.
  bool isOwn(const std::string& path) const;
  void follow(ProjectModule& module, const std::string& name);
  /// Makes inputs of the files that would stand in for what a module of the standard library imports.
  void watchForShadows(const std::string& library);
  void followImports(ProjectModule& module);

  std::vector<std::string> searchPath_;
  std::vector<std::string> roots_;
  /// Hasten's directory, which is no part of a project even if it lies inside one.
  std::string ownPackage_;
  ModuleFiles library_;
  ModuleFiles given_;
  std::map<std::string, std::string> texts_;
  bool hasNumpy2_ = false;
  std::string standardLibrary_;
  std::vector<std::string> extensionSuffixes_;
  std::map<std::string, ImportTarget, std::less<>> targets_;
};

/// The `a` of `a.b.c`.
inline std::string topLevelOf(std::string_view name) { return std::string(name.substr(0, name.find('.'))); }

/// True if the module is linked into the interpreter, so that no file can stand in for it.
bool isBuiltIn(const std::string& name);

/// The names in a module's `__all__`, when one top-level assignment of string literals is all that mentions
/// it.
std::optional<std::vector<std::string>> declaredExports(const SourceFile& file);

} // namespace hasten::syntax
