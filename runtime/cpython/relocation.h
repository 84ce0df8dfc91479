// Tells an opened artifact where its sources are now. It is inline because the driver needs it too.
#pragma once

#include <Python.h>

namespace hasten::runtime {

/// `row` is one of the payload's modules. It is changed in place, since tracebacks read the file from it.
inline bool relocateModule(PyObject* row, PyObject* file) {
  PyObject* code = PyTuple_GET_ITEM(row, 2);
  if (code != Py_None) {
    PyObject* imp = PyImport_ImportModule("_imp");
    PyObject* result = imp ? PyObject_CallMethod(imp, "_fix_co_filename", "OO", code, file) : nullptr;
    Py_XDECREF(imp);
    if (!result) return false;
    Py_DECREF(result);
  }
  Py_SETREF(reinterpret_cast<PyTupleObject*>(row)->ob_item[1], Py_NewRef(file));
  return true;
}

} // namespace hasten::runtime
