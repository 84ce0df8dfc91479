// What `hasten.grad` and `hasten.value_and_grad` return. python/hasten/_gradients.py makes and compiles them.
#pragma once

#include "driver/python.h"

namespace hasten::driver::gradients {

/// `_driver.make_gradient`
PyObject* makeGradient(PyObject* module, PyObject* arguments);
/// `_driver.gradient_form`
PyObject* formOfValue(PyObject* module, PyObject* value);

} // namespace hasten::driver::gradients
