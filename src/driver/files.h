// Reading, writing and finding files. Failures to write throw std::system_error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace hasten::driver {

namespace fs = std::filesystem;

/// Throws `errno`, with `what` before its description.
[[noreturn]] void throwErrno(const std::string& what);

/// Absent unless `path` is a regular file that can be read; `errno` then says why.
std::optional<std::string> readFile(const fs::path& path);
/// Throws where `readFile` gives nothing.
std::string contentOf(const fs::path& file);
void writeFile(const fs::path& path, std::string_view content);
/// The file appears whole, by a rename. The directories above it are created.
void replaceFile(const fs::path& file, std::string_view content, bool executable);

bool isFile(const fs::path& path);
bool isDirectory(const fs::path& path);

/// As Python makes a script's path absolute: `.` and `..` stay, because tracebacks show them.
std::string absoluteAsPython(const std::string& path);
/// With links resolved, as far as the path exists.
fs::path resolved(const fs::path& path);
/// Relative to the working directory when it lies inside.
std::string displayPath(const fs::path& path);

/// A hidden directory, an environment or a cache.
bool holdsNoProjectSource(const fs::path& directory);
/// False if either is absent.
bool isSameFile(const fs::path& a, const fs::path& b);
/// The `.py` and `.ppy` files under a directory, sorted, outside hidden directories and environments.
std::vector<fs::path> pythonFilesUnder(const fs::path& directory);
/// The file, or the `.py` files under the directory. Throws Failure when there is nothing to read.
std::vector<fs::path> sourcesOfTarget(const std::string& target);

/// A private directory that is removed with its content.
class ScratchDirectory {
public:
  static constexpr std::string_view kPrefix = "hasten-scratch-";

  explicit ScratchDirectory(const fs::path& parent = fs::temp_directory_path());
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const fs::path& path() const { return path_; }

private:
  fs::path path_;
};

} // namespace hasten::driver
