#include "runtime/cpython/ref.h"

#include "runtime/pointers.h"
#include "runtime/services.h"

#include <bit>

static_assert(std::endian::native == std::endian::little, "a short int is taken from the start of a word");

PyObject* hasten::services::swapBytes(PyObject*, PyObject* arguments) {
  PyObject* view;
  const char *before, *after;
  Py_ssize_t size, sizeAfter;
  if (!PyArg_ParseTuple(arguments, "O!y#y#", &PyMemoryView_Type, &view, &before, &size, &after, &sizeAfter))
    return nullptr;
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(view);
  if (buffer.readonly) return PyErr_SetString(PyExc_TypeError, "cannot modify read-only memory"), nullptr;
  if (buffer.len != size || sizeAfter != size || size > 8 || !std::has_single_bit(static_cast<size_t>(size)))
    return PyErr_SetString(PyExc_ValueError, "an atomic operation takes 1, 2, 4 or 8 bytes"), nullptr;
  const int64_t address = hasten_view_address(view);
  // Compiled code leaves such a place to Python, whose lock then covers it.
  if (address % size != 0) return memcpy(buffer.buf, after, size), Py_NewRef(Py_True);
  int64_t expected = 0, desired = 0;
  memcpy(&expected, before, size);
  memcpy(&desired, after, size);
  const int64_t found = hasten_atomic_swap(view, address, size, expected, desired);
  return PyBool_FromLong(memcmp(&found, before, size) == 0);
}
