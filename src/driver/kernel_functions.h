// What `hasten.kernel` calls. Each takes the tuple of its arguments, and raises that package's CompileError.
#pragma once

#include "driver/python.h"

namespace hasten::driver {

py::Object compileLiveKernel(const py::Object& arguments);
py::Object compileKernelFile(const py::Object& arguments);
py::Object symbolizeKernelAddress(const py::Object& arguments);

} // namespace hasten::driver
