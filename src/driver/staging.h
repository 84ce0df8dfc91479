// A copy of a project in which each `.ppy` file is a `.py` file, since other tools go by the extension.
#pragma once

#include "driver/files.h"

#include <map>
#include <set>

namespace hasten::driver {

class StagingTree {
public:
  /// Copies the sources, stubs and tools' settings under `root`. Where a module has both extensions, the
  /// `.ppy` is taken unless only the `.py` is among `chosen`. Every path is absolute.
  StagingTree(const fs::path& root, const std::set<fs::path>& chosen);

  const fs::path& directory() const { return directory_; }
  /// A directory outside the tree that makes `import ppy` mean `import hasten`.
  fs::path writeAliases() const;
  /// The place of a file or directory of the project, from the top of the tree.
  fs::path placeOf(const fs::path& original) const;
  /// A tool's output, with the user's files in place of the copies.
  std::string mapBack(std::string_view text) const;

private:
  void copy(const fs::path& file);

  ScratchDirectory scratch_;
  fs::path root_;
  fs::path directory_;
  /// Each place, with the file that it is a copy of.
  std::map<std::string, fs::path, std::less<>> originals_;
};

} // namespace hasten::driver
