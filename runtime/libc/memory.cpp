// The memory that pointers reach. It is a bytes object that nothing else sees, and is its own view.
#include "runtime/common/characters.h"
#include "runtime/pointers.h"

using namespace hasten::runtime;

PyObject* hasten_new_memory(int64_t size) {
  PyObject* memory = PyBytes_FromStringAndSize(nullptr, size);
  if (memory) memset(writable(memory), 0, size);
  return memory;
}

PyObject* hasten_viewed_object(PyObject* view) { return newReference(view); }
int64_t hasten_view_address(PyObject* view) { return reinterpret_cast<int64_t>(writable(view)); }
int64_t hasten_view_size(PyObject* view) { return PyBytes_GET_SIZE(view); }
