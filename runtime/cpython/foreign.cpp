#include "runtime/cpython/ref.h"

#include "runtime/foreign.h"

using namespace hasten::runtime;

void* hasten_before_blocking() { return PyEval_SaveThread(); }
void hasten_after_blocking(void* state) { PyEval_RestoreThread(static_cast<PyThreadState*>(state)); }

int64_t hasten_address_behind_stub(PyObject* wrapper) {
  const Ref address(PyObject_CallMethod(wrapper, "_c_address", nullptr));
  if (address) return reinterpret_cast<int64_t>(PyLong_AsVoidPtr(address));
  return PyErr_ExceptionMatches(PyExc_Exception) ? (PyErr_Clear(), 0) : -1;
}

PyObject* hasten_writable_view(PyObject* object) {
  Ref view(PyMemoryView_FromObject(object));
  if (!view) return PyErr_Clear(), Py_NewRef(Py_None);
  const Py_buffer* buffer = PyMemoryView_GET_BUFFER(view.get());
  return !buffer->readonly && buffer->len > 0 && PyBuffer_IsContiguous(buffer, 'C') ? view.release()
                                                                                    : Py_NewRef(Py_None);
}
