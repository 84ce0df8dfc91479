// The lives of objects, and this host's part of runtime/core/host.h.
#include "runtime/common/characters.h"
#include "runtime/core/host.h"
#include "runtime/libc/errors.h"
#include "runtime/libc/tokens.h"

PyObject _Py_NoneStruct{hasten::runtime::kImmortal, ObjectKind::None};
PyObject _Py_TrueStruct{hasten::runtime::kImmortal, ObjectKind::Bool};
PyObject _Py_FalseStruct{hasten::runtime::kImmortal, ObjectKind::Bool};

namespace hasten::runtime {

host::Absence* volatile host::absences;
void host::regainGil() {}
void* host::reallocate(void* block, size_t size) { return realloc(block, size); }
void host::deallocate(void* block) { free(block); }
void host::raiseMemoryError() { raiseNoMemory(); }

PyObject* allocate(ObjectKind kind, size_t size) {
  auto* object = static_cast<PyObject*>(malloc(size));
  if (!object) return raiseNoMemory();
  *object = {1, kind};
  return object;
}

void finishDrop(PyObject* object) {
  if (keepAsSpare(object)) return;
  if (object->kind == ObjectKind::Int) freeInt(object);
  if (object->kind == ObjectKind::Tuple)
    for (PyObject* item : *as<TupleObject>(object)) hasten_release_object(item);
  if (object->kind == ObjectKind::Exception) clearException(*as<ExceptionObject>(object));
#if HASTEN_BARE
  if (object->kind == ObjectKind::Exception)
    hasten_release_object(as<ExceptionObject>(object)->trace.arrival);
#endif
  if (object->kind == ObjectKind::Token) finalizeToken(object);
  free(object);
}

} // namespace hasten::runtime

using namespace hasten::runtime;

PyObject* hasten_new_token() { return allocate(ObjectKind::Token, sizeof(PyObject)); }

PyObject* hasten_box_float(double value) {
  PyObject* object = allocate(ObjectKind::Float, sizeof(FloatObject));
  if (object) as<FloatObject>(object)->value = value;
  return object;
}

PyObject* hasten_op_make_tuple(PyObject* const* items, int64_t count) {
  PyObject* object = allocate(ObjectKind::Tuple, sizeof(TupleObject) + count * sizeof(PyObject*));
  if (!object) return nullptr;
  as<TupleObject>(object)->length = count;
  for (PyObject*& item : *as<TupleObject>(object)) item = newReference(*items++);
  return object;
}

PyObject* hasten_bytes_from_list(HastenList* list) {
  return PyBytes_FromStringAndSize(list->data, list->length);
}

void hasten_set_pin(uintptr_t* pin, uintptr_t value) {
  const uintptr_t old = std::exchange(*pin, value);
  if (old & 1)
    hasten_release_native(reinterpret_cast<HastenList*>(old - 1));
  else
    hasten_release_object(reinterpret_cast<PyObject*>(old));
}

void hasten_release_pins(uintptr_t* pins, int64_t count, bool) {
  for (int64_t i = 0; i < count; ++i) hasten_set_pin(&pins[i], 0);
}

int32_t hasten_op_truth(PyObject* object) {
  switch (object->kind) {
  case ObjectKind::None: return 0;
  case ObjectKind::Bool: return object == &_Py_TrueStruct;
  case ObjectKind::Int: return valueOfInt(object) != 0;
  case ObjectKind::Float: return as<FloatObject>(object)->value != 0;
  case ObjectKind::Str:
  case ObjectKind::Bytes: return Characters(object).length != 0;
  case ObjectKind::Tuple: return as<TupleObject>(object)->length != 0;
  case ObjectKind::Exception:
  case ObjectKind::Class: return 1;
  case ObjectKind::Token: break;
  }
  return raise(Error::NotImplementedError, "the truth of this object needs CPython"), -1;
}
