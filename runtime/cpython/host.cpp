// CPython as the host of runtime/core.
#include "runtime/cpython/objects.h"

#include "runtime/common/characters.h"
#include "runtime/core/host.h"
#include "runtime/cpython/trail.h"

namespace hasten::runtime {
void dispose(PyObject* object) {
  if (keepAsSpare(object)) return;
  // Only a container can have a finalizer, or lead to one, that is written in Python.
  if (PyType_IS_GC(Py_TYPE(object)) || Py_TYPE(object)->tp_finalize) settleTrail();
  finishDrop(object);
}

void* host::reallocate(void* block, size_t size) {
  // glibc gives the top of its heap back to the system, so a table that is freed and made again in a loop is
  // faulted in each time. It keeps twice as much as the largest mapped block that it has seen freed.
  static bool primed;
  if (!observe(primed)) [[unlikely]] {
    publish(primed, true);
    void* volatile large = malloc(size_t{4} << 20);
    free(large);
  }
  return realloc(block, size);
}
void host::deallocate(void* block) { free(block); }
void host::raiseMemoryError() { PyErr_NoMemory(); }

} // namespace hasten::runtime

void hasten_no_memory() {
  fputs("hasten: out of memory\n", stderr);
  _Exit(1);
}

PyObject* hasten_bytes_from_list(HastenList* list) {
  return PyBytes_FromStringAndSize(list->data, list->length);
}

PyObject* hasten_bytearray_from_list(HastenList* list) {
  return PyByteArray_FromStringAndSize(list->data, list->length);
}
