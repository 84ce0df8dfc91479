#include "driver/cuda/interpreter.h"

namespace hasten::cuda {

void raiseInPython() {
  try {
    try {
      throw;
    } catch (const Error& error) {
      const py::Object type = py::import("hasten.gpu").attr("CudaError");
      PyErr_SetObject(type.get(), type(py::utf8(error.what()), py::utf8(error.name)).get());
    }
  } catch (const py::Raised&) {
    return;
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::invalid_argument& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

} // namespace hasten::cuda
