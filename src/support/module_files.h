// Lists the source files behind a dotted name, as the import system would find them and without running any.
// It is all inline because the driver needs it too, and links nothing of the compiler.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace hasten {

/// In order of preference.
constexpr const char* kSourceSuffixes[] = {".ppy", ".py"};

/// Module names and their files.
using ModuleFiles = std::map<std::string, std::string>;

inline bool isSourceFile(const std::filesystem::path& path) {
  return std::ranges::any_of(kSourceSuffixes, [&](const char* suffix) { return path.extension() == suffix; });
}

/// The source file whose path without a suffix is `stem`; empty when there is none.
inline std::string sourceFileAt(const std::filesystem::path& stem) {
  std::error_code ignored;
  for (const char* suffix : kSourceSuffixes)
    if (std::filesystem::is_regular_file(stem.string() + suffix, ignored)) return stem.string() + suffix;
  return {};
}

struct ModuleLocation {
  /// Empty for a namespace package, and when nothing was found.
  std::string file;
  /// The `__path__` of a package.
  std::vector<std::string> directories;
};

inline ModuleLocation locateModule(const std::string& name, std::vector<std::string> directories) {
  if (const size_t dot = name.rfind('.'); dot != std::string::npos)
    directories = locateModule(name.substr(0, dot), std::move(directories)).directories;
  const std::string leaf = name.substr(name.rfind('.') + 1);
  ModuleLocation namespacePackage;
  if (leaf.empty() || leaf.find('/') != std::string::npos) return namespacePackage;
  for (const std::string& directory : directories) {
    const std::filesystem::path stem = std::filesystem::path(directory) / leaf;
    if (std::string file = sourceFileAt(stem / "__init__"); !file.empty()) return {std::move(file), {stem}};
    if (std::string file = sourceFileAt(stem); !file.empty()) return {std::move(file), {}};
    std::error_code ignored;
    if (std::filesystem::is_directory(stem, ignored)) namespacePackage.directories.push_back(stem);
  }
  return namespacePackage;
}

inline bool leadsBackUp(const std::filesystem::path& link) {
  std::error_code ignored;
  for (std::filesystem::path outer = link; outer.has_relative_path();)
    if (std::filesystem::equivalent(outer = outer.parent_path(), link, ignored)) return true;
  return false;
}

/// Adds a module, and for a package its submodules. That leaves out `__main__`, which is never imported, and
/// directories without an `__init__`, which mostly hold data.
inline void addModuleFiles(const std::string& name, const ModuleLocation& location, ModuleFiles& files) {
  if (!location.file.empty() && !files.try_emplace(name, location.file).second) return;
  for (const std::string& directory : location.directories) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
      const std::filesystem::path& path = entry.path();
      const std::string leaf = isSourceFile(path) ? path.stem() : path.filename();
      if (leaf == "__init__" || leaf == "__main__" || leaf.find('.') != std::string::npos) continue;
      if (entry.is_symlink(ignored) && leadsBackUp(path)) continue;
      if (const ModuleLocation inner = locateModule(leaf, location.directories); !inner.file.empty())
        addModuleFiles(name + "." + leaf, inner, files);
    }
  }
}

inline ModuleFiles findModuleFiles(const std::vector<std::string>& names,
                                   const std::vector<std::string>& searchPath) {
  ModuleFiles files;
  for (const std::string& name : names) addModuleFiles(name, locateModule(name, searchPath), files);
  return files;
}

} // namespace hasten
