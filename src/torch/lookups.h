// Attributes and items of what is not a tensor, read without running any of the program's code.
#pragma once

#include "runtime/cpython/version.h"

namespace hasten::torch {

/// `moduleGetattr` is the library's own `nn.Module.__getattr__`, or None.
void bindLookups(PyObject* sizeType, PyObject* moduleGetattr);

bool isTupleOrSize(PyObject* object);

/// Each gives a new reference, or null with no exception.
PyObject* lookUpAttribute(PyObject* object, PyObject* name);
PyObject* lookUpItem(PyObject* object, PyObject* key);

} // namespace hasten::torch
