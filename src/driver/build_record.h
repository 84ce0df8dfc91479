// The file in which `hasten build` lists what it has written into a directory.
#pragma once

#include "driver/files.h"

#include <set>

namespace hasten::driver {

struct RecordedBuild {
  /// What was built, as in "module app" or "manifest app".
  std::set<std::string> names;
  /// Each file's path from the directory, and its digest. An interrupted build leaves two for one path.
  std::set<std::pair<fs::path, std::string>> files;
};

/// Builds into one directory take turns: each has it to itself for as long as it holds the record.
class BuildRecord {
public:
  /// python/hasten/build/_compile.py knows it too.
  static constexpr const char* kFileName = ".hasten-build";

  /// Creates the directory if need be. Throws Failure when the record cannot be understood.
  explicit BuildRecord(const fs::path& directory);

  void save() const;

  std::vector<RecordedBuild> builds;

private:
  struct Lock {
    explicit Lock(const fs::path& directory);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

    int descriptor;
  };

  Lock lock_;
  fs::path file_;
};

} // namespace hasten::driver
