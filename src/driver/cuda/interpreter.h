// How this module shares the interpreter: the GIL, the devices' lock, and errors.
#pragma once

#include "driver/python.h"

#include "driver/cuda/device.h"

namespace hasten::cuda {

namespace py = driver::py;

class WithoutGil {
public:
  WithoutGil() : thread_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() { PyEval_RestoreThread(thread_); }

private:
  PyThreadState* thread_;
};

/// For work that may wait for a device. Python's other threads go on meanwhile.
class UsingDevices {
  WithoutGil waiting_;
  std::lock_guard<std::mutex> lock_{deviceMutex()};
};

/// In a `catch (...)`, makes the exception Python's.
void raiseInPython();

} // namespace hasten::cuda
