// The driver's way to the compiler, which it loads on first use.
#pragma once

#include "driver/cache.h"
#include "driver/job.h"

namespace hasten {
struct FunctionRequest;
struct FunctionResult;
struct KernelRequest;
struct KernelResult;
} // namespace hasten

namespace hasten::driver {

/// The compiler could not write its artifact.
class WriteFailure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Throws InternalFault or WriteFailure.
CompileResult invokeCompiler(const Job& job);
/// These throw Failure too.
KernelResult invokeKernelCompiler(KernelRequest request);
FunctionResult invokeFunctionCompiler(FunctionRequest request);
KernelResult invokeSymbolizer(std::string_view image, uint64_t offset);
std::vector<Dependency> dependenciesOf(const CompileResult& result);
std::string llvmVersion();

} // namespace hasten::driver
