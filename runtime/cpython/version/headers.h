// CPython's headers, and the macros that tell its versions and builds apart.
#pragma once

#define Py_BUILD_CORE_MODULE
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define HASTEN_PYTHON_312 (PY_VERSION_HEX >= 0x030C0000)
#define HASTEN_PYTHON_313 (PY_VERSION_HEX >= 0x030D0000)
#define HASTEN_PYTHON_314 (PY_VERSION_HEX >= 0x030E0000)
#define HASTEN_PYTHON_315 (PY_VERSION_HEX >= 0x030F0000)

#include "runtime/core/per_thread.h"

#if PY_VERSION_HEX < 0x030B0000 || PY_VERSION_HEX >= 0x03100000
#error "The runtime needs CPython 3.11 to 3.15"
#elif defined(Py_GIL_DISABLED) && !HASTEN_PYTHON_314
#error "The runtime needs a free-threaded CPython to be 3.14 or later"
#elif defined(Py_GIL_DISABLED) != HASTEN_FREE_THREADED
#error "Define HASTEN_FREE_THREADED as 1 exactly when CPython is free-threaded"
#endif

// These bring in headers that are not valid C++, and with the GIL no layout depends on them.
#if !HASTEN_FREE_THREADED
#undef HAVE_STD_ATOMIC
#undef WITH_MIMALLOC
#endif

#include <frameobject.h>
#include <opcode.h>

#include <cstdint>

#if HASTEN_FREE_THREADED
// mimalloc's headers include it, where C++ cannot be.
#include <atomic>
#endif

extern "C" {
#include <internal/pycore_code.h>
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_interp.h>
#if !HASTEN_PYTHON_313
#include <internal/pycore_runtime.h>
#endif
#if HASTEN_PYTHON_314
#include <internal/pycore_ceval.h>
#include <internal/pycore_interpframe.h>
#endif
#if HASTEN_PYTHON_315
#include <internal/pycore_lazyimportobject.h>
#endif

// Every version exports these, but declares them in a different header.
PyAPI_FUNC(int) _PyObject_GetMethod(PyObject*, PyObject*, PyObject**);
PyAPI_FUNC(PyObject*) _PyObject_FunctionStr(PyObject*);
PyAPI_FUNC(PyObject*) _PyList_Extend(PyListObject*, PyObject*);
PyAPI_FUNC(int) _PySet_Update(PyObject*, PyObject*);
PyAPI_DATA(PyObject*) _PySet_Dummy;
PyAPI_FUNC(int) _PyDict_SetItem_KnownHash(PyObject*, PyObject*, PyObject*, Py_hash_t);
PyAPI_FUNC(PyObject*) _PyUnicode_JoinArray(PyObject*, PyObject* const*, Py_ssize_t);
#if !HASTEN_PYTHON_315
PyAPI_FUNC(int) _PyDict_MergeEx(PyObject*, PyObject*, int);
#endif
}
