// What hasten._compiler offers hasten._driver. Each has its own C++ library, so no exception may cross.
#pragma once

#include "pipeline/function_request.h"
#include "pipeline/kernels.h"
#include "pipeline/pipeline.h"

namespace hasten::driver {

struct CompileOutcome {
  enum class Kind : uint8_t { Finished, Refused, Fault, WriteFailed };
  Kind kind = Kind::Finished;
  std::string error;
  CompileResult result;
  KernelResult kernel;
  FunctionResult function;
};

struct CompilerApi {
  CompileOutcome (*compile)(const CompileRequest& request) noexcept;
  CompileOutcome (*compileKernel)(const KernelRequest& request) noexcept;
  CompileOutcome (*symbolizeKernel)(std::string_view image, uint64_t offset) noexcept;
  CompileOutcome (*compileFunction)(const FunctionRequest& request) noexcept;
  const char* llvmVersion;
};

constexpr const char* kCompilerCapsule = "hasten._compiler.api";

} // namespace hasten::driver
