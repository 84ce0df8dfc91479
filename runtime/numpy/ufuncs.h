// Makes a numpy.ufunc whose loop is a Python callable. The driver and each extension offer it.
#pragma once

using PyObject = struct _object; // NOLINT(bugprone-reserved-identifier)

namespace hasten::numpy {

/// python/hasten/_driver.pyi has its signature, as `make_ufunc`.
PyObject* makeUfunc(PyObject* module, PyObject* arguments);

} // namespace hasten::numpy
