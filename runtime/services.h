// What the vocabulary cannot do in Python. The driver and each extension offer these as functions, whose
// signatures are in python/hasten/_driver.pyi.
#pragma once

using PyObject = struct _object; // NOLINT(bugprone-reserved-identifier)

namespace hasten::services {

PyObject* makeUfunc(PyObject* module, PyObject* arguments);
PyObject* swapBytes(PyObject* module, PyObject* arguments);

} // namespace hasten::services
