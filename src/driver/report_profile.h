// A profile, set beside the functions of the report that it guided.
#pragma once

#include "driver/job.h"

namespace hasten::driver {

struct ProfiledFunction {
  /// The profile's name for it.
  std::string key;
  const FunctionProfile* seen = nullptr;
  /// Null for a generator expression, and for what the program does not have.
  const FunctionReport* function = nullptr;
  /// It has changed, so what was seen says nothing of it.
  bool isStale = false;
  bool isHot = false;
  double seconds = 0;
};

/// It points into the report and the job.
struct ProfileInUse {
  fs::path file;
  uint64_t runs = 0;
  /// Those that took longest come first.
  std::vector<ProfiledFunction> functions;
};

/// Absent unless the job has a profile.
std::optional<ProfileInUse> profileInUse(const Report& report, const Job& job, const Options& options);

/// As in "1,234,567".
std::string withSeparators(uint64_t count);
/// As in "12 ms" and "3.40 s".
std::string durationText(double seconds);
/// As in "n: int; x: float (90), int (10)".
std::string argumentsText(const FunctionProfile& seen);

} // namespace hasten::driver
