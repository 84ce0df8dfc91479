// Reference counts, type tests, boxing and the other operations on objects that are worth inlining.
#include "runtime/cpython/objects.h"

#include "runtime/core/host.h"

using namespace hasten::runtime;

void hasten_retain_object(PyObject* object) {
  if (object) newReference(object);
}
void hasten_release_object(PyObject* object) {
  if (object && dropReference(object)) dispose(object);
}

PyObject* hasten_box_int(HastenInt value) {
  return isSmall(value) ? boxWord(untagSmall(value)) : newReference(untagBig(value));
}

PyObject* hasten_box_float(double value) { return PyFloat_FromDouble(value); }

HastenInt hasten_unbox_int(PyObject* object) {
  if (isCompact(object)) [[likely]]
    return tagSmall(compactValue(object));
  return unboxWideInt(object);
}

double hasten_unbox_float(PyObject* object) { return PyFloat_AS_DOUBLE(object); }

bool hasten_is_int(PyObject* object) { return PyLong_CheckExact(object); }
bool hasten_is_bool(PyObject* object) { return PyBool_Check(object); }

bool hasten_is_float(PyObject* object) {
  return PyFloat_CheckExact(object) && !__builtin_isnan(PyFloat_AS_DOUBLE(object));
}

bool hasten_has_index(PyObject* object) { return PyIndex_Check(object) != 0; }

bool hasten_is_function(PyObject* object, PyObject* code, PyObject* globals) {
  return PyFunction_Check(object) && PyFunction_GET_CODE(object) == code &&
         PyFunction_GET_GLOBALS(object) == globals;
}

bool hasten_has_code(PyObject* function, PyObject* code) { return PyFunction_GET_CODE(function) == code; }

int64_t hasten_object_address(PyObject* object) { return reinterpret_cast<intptr_t>(object); }

PyObject* hasten_tuple_item(PyObject* tuple, int64_t index) {
  return newReference(PyTuple_GET_ITEM(tuple, index));
}

PyObject* hasten_get_item_at(PyObject* object, HastenInt index) {
  if (PyObject* item = isSmall(index) ? sequenceItem(object, untagSmall(index)) : nullptr) [[likely]]
    return item;
  return getItemBoxed(object, index);
}

int32_t hasten_set_item_at(PyObject* object, HastenInt index, PyObject* value) {
  if (isSmall(index) && setListItem(object, untagSmall(index), value)) [[likely]]
    return 0;
  return setItemBoxed(object, index, value);
}

int64_t hasten_length(PyObject* object) {
  if (PyList_CheckExact(object)) return PyList_GET_SIZE(object);
  return PyTuple_CheckExact(object) ? PyTuple_GET_SIZE(object) : PyObject_Size(object);
}

int32_t hasten_op_truth(PyObject* object) {
  if (PyBool_Check(object)) return object == Py_True;
  return PyObject_IsTrue(object);
}

PyObject* hasten_op_read_cell(PyObject* cell) { return cellContent(cell); }

PyObject* hasten_global_lookup(HastenGlobalCache* cache, PyObject* globals, PyObject* name) {
  if (PyObject* value = valueAtEntry(globals, cache->words[0], name); value && !isLazyImport(value))
      [[likely]]
    return newReference(value);
  return lookupGlobalUncached(cache, globals, name);
}

void hasten_set_pin(uintptr_t* pin, uintptr_t value) {
  const uintptr_t old = *pin;
  *pin = value;
  if (old == 0) return;
  host::holdGil();
  if (old & 1)
    hasten_release_native(pinnedList(old));
  else
    hasten_release_object(reinterpret_cast<PyObject*>(old));
}
