// What is installed on `sys.path`, read from the names and files of its metadata. Nothing is imported.
#pragma once

#include "driver/files.h"

namespace hasten::driver {

struct InstalledPackage {
  /// In lower case, with `_` for each `-` and `.`.
  std::string name;
  std::string version;
  fs::path metadata;
};

std::string normalizedName(std::string_view name);
/// In the order of `sys.path`.
std::vector<InstalledPackage> installedPackages();
/// The name and value of each of its entry points in a group.
std::vector<std::pair<std::string, std::string>> entryPointsOf(const InstalledPackage& package,
                                                               std::string_view group);
/// For `>=` and `<` with commas between. Absent if `requirement` is anything else.
std::optional<bool> satisfies(std::string_view version, std::string_view requirement);

// A build can depend on more than files. These are its other inputs, under paths that no file has.

/// The names and versions of the installed packages.
constexpr const char* kInstalledInput = "<installed>";
/// The files of a plugin. The directory is empty for a builtin one, which the build's identity covers.
std::string pluginInput(const std::string& name, const fs::path& directory);
/// The content of a file, or of one of those.
std::optional<std::string> readInput(const std::string& path);

} // namespace hasten::driver
