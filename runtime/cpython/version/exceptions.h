// The pending exception in each version.
#pragma once

#include "runtime/cpython/version/headers.h"

namespace hasten::runtime {

/// Clears the pending exception and returns it, with its traceback attached. Null if there is none.
inline PyObject* takeException() {
#if HASTEN_PYTHON_312
  return PyErr_GetRaisedException();
#else
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  if (!type) return nullptr;
  PyErr_NormalizeException(&type, &value, &traceback);
  PyException_SetTraceback(value, traceback ? traceback : Py_None);
  Py_DECREF(type);
  Py_XDECREF(traceback);
  return value;
#endif
}

inline bool isPending(PyObject* exception) {
#if HASTEN_PYTHON_312
  return PyThreadState_Get()->current_exception == exception;
#else
  const PyThreadState* thread = PyThreadState_Get();
  return thread->curexc_value == exception && thread->curexc_type == PyExceptionInstance_Class(exception);
#endif
}

/// The reverse of takeException. It consumes the exception and leaves its context alone.
inline void restoreException(PyObject* exception) {
#if HASTEN_PYTHON_312
  PyErr_SetRaisedException(exception);
#else
  PyErr_Restore(Py_NewRef(Py_TYPE(exception)), exception, PyException_GetTraceback(exception));
#endif
}

#if !HASTEN_PYTHON_315
/// What the interpreter takes for the arguments of the pending KeyError when `**` fails. Borrowed, or null.
inline PyObject* pendingKeyErrorArguments() {
#if HASTEN_PYTHON_312
  return reinterpret_cast<PyBaseExceptionObject*>(PyThreadState_Get()->current_exception)->args;
#else
  return PyThreadState_Get()->curexc_value;
#endif
}
#endif

} // namespace hasten::runtime
