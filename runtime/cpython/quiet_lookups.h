// Lookups that run none of the program's code, for the evaluators of regions. Each gives a new reference, or
// null with no error.
#pragma once

#include <Python.h>

namespace hasten::runtime {

inline PyObject* withoutError(PyObject* found) {
  if (!found) PyErr_Clear();
  return found;
}

/// Whether the class or a base has the name, as something that computes or intercepts the attribute.
inline bool isComputedByClass(PyTypeObject* type, PyObject* name) {
  PyObject* member = _PyType_Lookup(type, name);
  return member && Py_TYPE(member)->tp_descr_get && !Py_IS_TYPE(member, &PyMemberDescr_Type);
}

/// What a module or an instance holds under the name, in its dict or a slot, or a plain value of its class.
inline PyObject* quietAttribute(PyObject* object, PyObject* name) {
  PyTypeObject* type = Py_TYPE(object);
  if (PyModule_CheckExact(object)) {
    if (_PyType_Lookup(type, name)) return nullptr;
    return withoutError(PyObject_GetItem(PyModule_GetDict(object), name));
  }
  if (type->tp_getattro != PyObject_GenericGetAttr) {
    // A class with `__getattr__` still looks in the ordinary way first.
    static PyObject* const hook = PyUnicode_InternFromString("__getattribute__");
    if (!(type->tp_flags & Py_TPFLAGS_HEAPTYPE) || !hook ||
        _PyType_Lookup(type, hook) != _PyType_Lookup(&PyBaseObject_Type, hook))
      return nullptr;
  }
  return isComputedByClass(type, name) ? nullptr : withoutError(PyObject_GenericGetAttr(object, name));
}

/// An item of an exact dict, list or tuple.
inline PyObject* quietItem(PyObject* object, PyObject* key) {
  const bool isPlain =
      PyDict_CheckExact(object)
          ? PyUnicode_CheckExact(key) || PyLong_CheckExact(key)
          : (PyList_CheckExact(object) || PyTuple_CheckExact(object)) && PyLong_CheckExact(key);
  return isPlain ? withoutError(PyObject_GetItem(object, key)) : nullptr;
}

} // namespace hasten::runtime
