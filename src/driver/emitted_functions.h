// The GPU kernels and XLA functions of a file that is never run, for `emit`, `inspect` and `check`.
#pragma once

#include "check/diagnostic.h"
#include "driver/builtin_backends.h"
#include "driver/files.h"

namespace hasten::driver {

/// Throws Failure for an option that such a kind does not understand.
void checkFunctionFlags(const EmitKind& kind, const Options& options);

/// Empty if the file has no such function. For a file that is not valid Python, it prints why and gives
/// nothing. Throws Failure.
std::optional<std::string> emitFunctions(const fs::path& source, const EmitKind& kind,
                                         const Options& options);
/// For a file or directory that has none.
Failure absenceOfFunctions(const std::string& target, const EmitKind& kind);

struct FunctionRemark {
  std::string function;
  check::Diagnostic diagnostic;
};

/// Whether each of them can be compiled from its annotations.
std::vector<FunctionRemark> remarksOnFunctions(const std::string& file, const Options& options);

} // namespace hasten::driver
