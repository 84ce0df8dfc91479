// The files that `hasten build` writes into its output directory.
#pragma once

#include "support/module_files.h"

#include "driver/build_record.h"

#include <functional>

namespace hasten::driver {

/// A *place* is a path from the output directory. Throws std::system_error when the file system refuses.
class Bundle {
public:
  /// Whether a file of an earlier build of the very same names is still of use.
  using Spares = std::function<bool(const fs::path& place)>;

  explicit Bundle(const fs::path& directory) : directory_(resolved(directory)) {}

  const fs::path& directory() const { return directory_; }
  /// The files that are to be copied, by their place.
  const std::map<fs::path, fs::path>& copies() const { return copies_; }

  void add(const fs::path& place, std::string content, bool executable = false);
  /// Each module, or each package with all that is in it, at its place under `prefix`.
  void addRoots(const fs::path& prefix, const ModuleFiles& roots);
  void addDirectory(const fs::path& place, const fs::path& from);
  /// Has the file at `place` count as an earlier build's, whatever the record says.
  void claim(const fs::path& place) { claimed_.insert(place); }

  /// Takes the place of each earlier build that has one of these `names`, or a dotted name inside or around
  /// one. Only files that such a build wrote, and that are still as it left them, are replaced or removed. If
  /// any other is in the way, it throws Failure and changes nothing.
  ///
  /// Each file appears by a rename, so a process that has the old one mapped goes on undisturbed. Those whose
  /// content is the same are left alone.
  void write(const std::set<std::string>& names, const Spares& spares = {}) const;

private:
  struct Made {
    std::string content;
    bool executable = false;
  };

  void addDirectory(const fs::path& place, const fs::path& from, std::set<fs::path> enclosing);
  bool holds(const fs::path& place) const { return copies_.contains(place) || made_.contains(place); }
  /// It leaves out the copies that would be their own originals.
  void forEachFile(const std::function<void(const fs::path& place, const Made& file)>& visit) const;

  fs::path directory_;
  std::map<fs::path, fs::path> copies_;
  std::map<fs::path, Made> made_;
  std::set<fs::path> claimed_;
};

} // namespace hasten::driver
