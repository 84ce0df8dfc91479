#include "driver/python.h"

#include "driver/digest.h"
#include "driver/installed_packages.h"

#include <algorithm>
#include <llvm/ADT/StringExtras.h>
#include <set>

namespace hasten::driver {
namespace {

constexpr llvm::StringLiteral kPluginInputStart = "<plugin ";

/// The leading numbers, so that a release candidate or a local build counts as its release.
std::vector<unsigned> releaseOf(llvm::StringRef version) {
  std::vector<unsigned> numbers;
  for (unsigned number = 0; !version.consumeInteger(10, number);) {
    numbers.push_back(number);
    if (!version.consume_front(".")) break;
  }
  while (!numbers.empty() && numbers.back() == 0) numbers.pop_back();
  return numbers;
}

std::string digestOfPlugin(const fs::path& directory) {
  std::vector<fs::path> files =
      isDirectory(directory) ? pythonFilesUnder(directory) : std::vector<fs::path>();
  files.push_back(directory / "plugin.toml");
  Hasher hasher;
  for (const fs::path& file : files)
    hasher.add(file.lexically_relative(directory).native()).add(readFile(file).value_or(""));
  return hasher.hex();
}

} // namespace

std::string normalizedName(std::string_view name) {
  std::string normal = llvm::StringRef(name).lower();
  std::ranges::replace_if(normal, [](char letter) { return letter == '-' || letter == '.'; }, '_');
  return normal;
}

std::vector<InstalledPackage> installedPackages() {
  std::vector<InstalledPackage> packages;
  for (const py::Object& entry : py::sys("path").items()) {
    if (!PyUnicode_Check(entry.get())) continue;
    std::error_code unreadable;
    for (fs::directory_iterator next(absoluteAsPython(entry.toString()), unreadable), end;
         !unreadable && next != end; next.increment(unreadable)) {
      llvm::StringRef file = next->path().native();
      if (!file.consume_back(".dist-info") && !file.consume_back(".egg-info")) continue;
      const auto [name, rest] = file.rsplit('/').second.split('-');
      if (!rest.empty())
        packages.push_back({normalizedName(name), rest.split('-').first.str(), next->path()});
    }
  }
  return packages;
}

std::vector<std::pair<std::string, std::string>> entryPointsOf(const InstalledPackage& package,
                                                               std::string_view group) {
  const std::string text = readFile(package.metadata / "entry_points.txt").value_or("");
  std::vector<std::pair<std::string, std::string>> points;
  bool isInGroup = false;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    line = line.trim();
    if (line.starts_with("["))
      isInGroup = line.trim("[] ") == llvm::StringRef(group);
    else if (isInGroup && line.contains('=') && !line.starts_with("#"))
      points.emplace_back(line.split('=').first.trim(), line.split('=').second.trim());
  }
  return points;
}

std::optional<bool> satisfies(std::string_view version, std::string_view requirement) {
  bool holds = true;
  if (requirement.empty()) return holds;
  for (llvm::StringRef clause : llvm::split(requirement, ',')) {
    clause = clause.trim();
    const bool isLeast = clause.consume_front(">=");
    if (!isLeast && !clause.consume_front("<")) return std::nullopt;
    clause = clause.trim();
    if (clause.empty() || clause.find_first_not_of("0123456789.") != llvm::StringRef::npos)
      return std::nullopt;
    holds &= (releaseOf(version) >= releaseOf(clause)) == isLeast;
  }
  return holds;
}

std::string pluginInput(const std::string& name, const fs::path& directory) {
  return kPluginInputStart.str() + name + " " + directory.string() + ">";
}

std::optional<std::string> readInput(const std::string& path) {
  if (path == kInstalledInput) {
    std::set<std::string> names;
    for (const InstalledPackage& package : installedPackages())
      names.insert(package.name + " " + package.version);
    return llvm::join(names, "\n");
  }
  llvm::StringRef rest = path;
  if (!rest.consume_front(kPluginInputStart) || !rest.consume_back(">")) return readFile(path);
  const llvm::StringRef directory = rest.split(' ').second;
  return directory.empty() ? "" : digestOfPlugin(directory.str());
}

} // namespace hasten::driver
