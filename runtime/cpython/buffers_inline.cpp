// Reads and writes the numbers of an array, a bytearray or a memoryview where they are. The buffer is never
// locked, so that it can be resized or released as usual: each access finds its start and length anew.
#include "runtime/cpython/ref.h"

#include <cstring>

using namespace hasten::runtime;

namespace {

/// The start of an `array.array`.
struct Array {
  PyVarObject base;
  char* items;
  Py_ssize_t allocated;
  const char* description;
};

bool isArray(PyTypeObject* type) {
  return (type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) && !strcmp(type->tp_name, "array.array");
}

bool isReleased(PyMemoryViewObject* view) { return view->flags & _Py_MEMORYVIEW_RELEASED; }

char* startOf(PyObject* buffer) {
  if (PyMemoryView_Check(buffer)) return static_cast<char*>(as<PyMemoryViewObject>(buffer)->view.buf);
  return PyByteArray_CheckExact(buffer) ? as<PyByteArrayObject>(buffer)->ob_start : as<Array>(buffer)->items;
}

template <typename Element>
Element load(PyObject* buffer, int64_t index) {
  Element element;
  memcpy(&element, startOf(buffer) + index * sizeof element, sizeof element);
  return element;
}

template <typename Element>
void store(PyObject* buffer, int64_t index, Element element) {
  memcpy(startOf(buffer) + index * sizeof element, &element, sizeof element);
}

} // namespace

int64_t hasten_buffer_code(PyObject* object) {
  // Another thread could resize it between the test of an index and its use.
  if (kFreeThreaded) return 0;
  if (PyByteArray_CheckExact(object)) return 'B';
  Py_buffer view;
  if (!PyMemoryView_Check(object) && !isArray(Py_TYPE(object))) return 0;
  if (PyObject_GetBuffer(object, &view, PyBUF_FORMAT | PyBUF_ND) < 0) return PyErr_Clear(), 0;
  const char* format = view.format + (view.format[0] == '@');
  const bool isNumber = view.ndim == 1 && format[0] && !format[1] && strchr("bBhHiIlqfd", format[0]);
  const char code = isNumber ? format[0] : '\0';
  PyBuffer_Release(&view);
  static_assert(sizeof(long) == sizeof(long long));
  return code == 'l' ? 'q' : code;
}

int64_t hasten_buffer_length(PyObject* buffer, bool toWrite) {
  if (!PyMemoryView_Check(buffer)) return Py_SIZE(buffer);
  auto* memory = as<PyMemoryViewObject>(buffer);
  // Its shape is the first thing in `ob_array`.
  return isReleased(memory) || (toWrite && memory->view.readonly) ? 0 : memory->ob_array[0];
}

double hasten_buffer_float(PyObject* buffer, int64_t index, int64_t code) {
  return code == 'd' ? load<double>(buffer, index) : load<float>(buffer, index);
}

int64_t hasten_buffer_int(PyObject* buffer, int64_t index, int64_t code) {
  switch (code) {
  case 'b': return load<int8_t>(buffer, index);
  case 'B': return load<uint8_t>(buffer, index);
  case 'h': return load<int16_t>(buffer, index);
  case 'H': return load<uint16_t>(buffer, index);
  case 'i': return load<int32_t>(buffer, index);
  case 'I': return load<uint32_t>(buffer, index);
  default: return load<int64_t>(buffer, index);
  }
}

void hasten_set_buffer_float(PyObject* buffer, int64_t index, int64_t code, double value) {
  code == 'd' ? store(buffer, index, value) : store(buffer, index, static_cast<float>(value));
}

void hasten_set_buffer_int(PyObject* buffer, int64_t index, int64_t code, int64_t value) {
  switch (code | 0x20) {
  case 'b': return store(buffer, index, static_cast<uint8_t>(value));
  case 'h': return store(buffer, index, static_cast<uint16_t>(value));
  case 'i': return store(buffer, index, static_cast<uint32_t>(value));
  default: return store(buffer, index, value);
  }
}
