// The driver's way to the compiler, which it loads on first use.
#pragma once

#include "driver/job.h"

namespace hasten::driver {

/// The compiler could not write its artifact.
class WriteFailure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Throws InternalFault or WriteFailure.
CompileResult invokeCompiler(const CompileRequest& request);
std::string llvmVersion();

/// Prints the syntax error that made the result for `file` invalid.
void printSyntaxError(const std::string& file);

} // namespace hasten::driver
