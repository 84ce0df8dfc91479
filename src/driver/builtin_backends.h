// The backends that are part of Hasten, and what `emit` can print without any other.
#pragma once

#include "driver/options.h"
#include "pipeline/pipeline.h"

namespace hasten::driver {

struct EmitKind {
  std::string_view name;
  /// Empty for a stage before the backends, and for what none of them can build.
  std::string_view backend = {};
  CompileRequest::Product product = {};
  std::string_view extension = {};
  /// For a kind that is made of a file's marked functions, and not of the whole program. Its name is the
  /// product.
  std::string_view dialect = {};
};

/// Null if it is not builtin.
const EmitKind* builtinKind(const std::string& name);

struct BuiltinBackend {
  /// The stages before the backends are under an empty one.
  std::string name;
  std::vector<std::string> kinds;
};

std::vector<BuiltinBackend> builtinBackends();

/// Whether `build --backend` names one. Throws Failure for an option that it does not understand.
bool choosesBuiltinBackend(const Options& options);
/// Throws Failure for any option of `run` or `build` but `--backend`.
void requireOnlyPythonOptions(const Options& options);

} // namespace hasten::driver
