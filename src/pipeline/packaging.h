#pragma once

#include <map>
#include <string>

namespace hasten {

/// What a `.hir` file keeps for the driver, which lays a build out around the artifact. A *place* is a
/// relative path that stays inside its directory.
struct Packaging {
  struct File {
    std::string content;
    bool isExecutable = false;
  };

  /// Of the executable, launcher or library.
  std::string name;
  /// The interpreter that a hosted program's bytecode is for, as in "3.13" and "3.14t", and its `-O` level.
  std::string python;
  int optimize = 0;
  /// The place of each compiled module's source.
  std::map<std::string, std::string> modules;
  /// By place.
  std::map<std::string, File> files;
};

} // namespace hasten
