#include "runtime/cpython/ref.h"

#include "runtime/pointers.h"

int64_t hasten_view_address(PyObject* view) {
  return reinterpret_cast<int64_t>(PyMemoryView_GET_BUFFER(view)->buf);
}
int64_t hasten_view_size(PyObject* view) { return PyMemoryView_GET_BUFFER(view)->len; }
