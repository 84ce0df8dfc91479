// The JSON file that says what `hasten build` wrote. docs/shipping.md describes its fields.
#pragma once

#include "driver/targets.h"

namespace hasten::driver {

struct Manifest {
  /// It also stands for the contract of `hasten_open`, since any later Hasten may be asked to run the build.
  static constexpr int kVersion = 1;

  struct File {
    /// From the manifest's directory.
    std::string path;
    std::string digest;
  };

  /// As in "3.13" and "3.14t".
  std::string python;
  /// `sys.flags.optimize`.
  int64_t optimize = 0;
  std::string machine;
  /// The triple. Earlier releases wrote none.
  std::optional<std::string> target;
  std::vector<std::string> cpuFeatures;
  /// Absent when nothing was worth compiling.
  std::optional<File> library;
  /// A program's modules once more, as a library for the processes that it spawns.
  std::optional<File> workers;
  /// The directory that goes first on `sys.path`.
  std::string sources;
  std::optional<Start> start;
  std::map<std::string, File> modules;
  /// Those of plugins. The field is left out when there are none.
  std::vector<std::string> startHooks;

  /// With only the fields that describe this interpreter and machine.
  static Manifest ofThisHost(bool withCpuFeatures);
  /// Throws Failure, naming the file and the cause.
  static Manifest read(const fs::path& file);
  std::string toJson() const;
};

} // namespace hasten::driver
