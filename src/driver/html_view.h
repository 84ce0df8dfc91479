// A report and a profile, arranged by the lines of the source.
#pragma once

#include "driver/html_source.h"
#include "driver/report_profile.h"

namespace hasten::driver {

inline bool isLambda(const FunctionReport& function) { return function.name.ends_with("<lambda>"); }

struct FunctionView {
  const FunctionReport* report = nullptr;
  /// That of its first decorator, if it has any. 0 for a module's body.
  int firstLine = 0;
  /// Null unless the profile has it as it is now.
  const FunctionProfile* seen = nullptr;
  double seconds = 0;
  bool isStale = false;
  /// Its code is the same, but the profile's lines no longer fall on it.
  bool hasShifted = false;
};

struct LineView {
  /// The index of the innermost function that it is in.
  size_t function = 0;
  std::vector<Remark> problems;
  std::vector<Remark> optimizations;
  LineProfile seen;
};

struct ModuleView {
  std::string file;
  HighlightedSource source;
  /// Its body, and then the others as they start.
  std::vector<FunctionView> functions;
  /// By their numbers, so the first is not a line.
  std::vector<LineView> lines;
};

/// A line that has problems.
struct Finding {
  size_t module = 0;
  int line = 0;
  /// It keeps a whole function as bytecode.
  bool concernsFunction = false;
  /// These two are of that function, or else of the line.
  double seconds = 0;
  int loopDepth = 0;
};

/// It points into the report and the profile.
struct ProgramView {
  /// The main file, if that is not the first module.
  std::optional<std::string> user;
  std::vector<ModuleView> modules;
  /// The costliest first.
  std::vector<Finding> findings;
  std::optional<ProfileInUse> profile;
  /// All that the profile has for the functions as they are now.
  double seconds = 0;
};

/// `file` becomes the first module. `main` is the one that was compiled as the program.
ProgramView viewOfProgram(const Report& report, const fs::path& file, const fs::path& main,
                          std::optional<ProfileInUse> profile);

} // namespace hasten::driver
