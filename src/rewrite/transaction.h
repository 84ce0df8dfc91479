// Changes a set of files, all or none.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace hasten::rewrite {

struct FileChange {
  std::filesystem::path path;
  /// Absent to remove the file.
  std::optional<std::string> content;
  /// The file whose mode and owner it takes, if that exists.
  std::filesystem::path model;
};

/// Throws std::system_error, after putting back whatever it had changed.
void changeAllOrNone(const std::vector<FileChange>& changes);

} // namespace hasten::rewrite
