// The files that `hasten build` writes into its output directory.
#pragma once

#include "support/module_files.h"

#include "driver/files.h"

#include <set>

namespace hasten::driver {

/// A *place* is a path from the output directory. Throws std::system_error when the file system refuses.
class Bundle {
public:
  explicit Bundle(const fs::path& directory) : directory_(resolved(directory)) {}

  const fs::path& directory() const { return directory_; }
  /// The files that are to be copied, by their place.
  const std::map<fs::path, fs::path>& copies() const { return copies_; }

  void add(const fs::path& place, std::string content, bool executable = false);
  /// Each module, or each package with all that is in it, at its place under `prefix`.
  void addRoots(const fs::path& prefix, const ModuleFiles& roots);
  void addDirectory(const fs::path& place, const fs::path& from);

  /// Throws Failure if writing would change a file at or under `place`.
  void protect(const fs::path& place) const;
  /// Removes the modules under `place` that are not in the bundle. What a program wrote there stays.
  void prune(const fs::path& place) const;
  /// Each file appears by a rename, so a process that has the old one mapped goes on undisturbed. Those whose
  /// content is the same are left alone.
  void write() const;

private:
  struct Made {
    std::string content;
    bool executable = false;
  };

  void addDirectory(const fs::path& place, const fs::path& from, std::set<fs::path> enclosing);
  template <class Visit>
  void forEachChange(const fs::path& under, Visit visit) const;

  fs::path directory_;
  std::map<fs::path, fs::path> copies_;
  std::map<fs::path, Made> made_;
};

/// Throws std::system_error where `readFile` gives nothing.
std::string contentOf(const fs::path& file);

} // namespace hasten::driver
