// What hasten._compiler offers hasten._driver. Each has its own C++ library, so no exception may cross.
#pragma once

#include "pipeline/pipeline.h"

namespace hasten::driver {

struct CompileOutcome {
  enum class Kind : uint8_t { Finished, Refused, Fault, WriteFailed };
  Kind kind = Kind::Finished;
  std::string error;
  CompileResult result;
};

struct CompilerApi {
  CompileOutcome (*compile)(const CompileRequest& request) noexcept;
  const char* llvmVersion;
};

constexpr const char* kCompilerCapsule = "hasten._compiler.api";

} // namespace hasten::driver
