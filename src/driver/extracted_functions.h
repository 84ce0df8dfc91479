// Compiling single functions: GPU kernels, XLA's and derivatives.
#pragma once

#include "driver/project.h"
#include "driver/python.h"
#include "pipeline/function_request.h"

namespace hasten::driver {

/// Fills in the directories, and uses the project's cache. Throws Failure.
FunctionResult compileExtracted(FunctionRequest request, const Project& project);

/// `_driver.compile_function`, which takes the tuple of its arguments.
py::Object compileLiveFunction(const py::Object& arguments);

} // namespace hasten::driver
