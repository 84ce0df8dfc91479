// `.hir` files: what goes into one beside the compiler's part, and the build that comes out of one.
#pragma once

#include "driver/job.h"

namespace hasten::driver {

constexpr std::string_view kIrExtension = ".hir";

inline bool isStoredIr(const fs::path& path) {
  return path.extension() == kIrExtension && !isDirectory(path);
}

/// The `.hir` text of a source file, or package, in the form that the options ask for. Absent, after the
/// syntax error has been printed, if it is not valid Python.
std::optional<CompileResult> compileToIr(const fs::path& source, const Options& options);

/// A `.hir` file that has been read and verified.
struct StoredIr {
  /// Throws Failure, also for an option that concerns source or another form.
  StoredIr(const fs::path& file, Options options);

  /// It has no product yet.
  Job job;
  backend::Form form;
  Packaging packaging;
  CInterface interface;
};

/// `hasten build FILE.hir`, with a builtin backend.
void buildStoredIr(const Options& options);

} // namespace hasten::driver
