// The attributes of arbitrary objects, where attributes_inline.cpp does not find them at once.
#include "runtime/cpython/attribute_cache.h"
#include "runtime/cpython/stand_in.h"
#include "runtime/cpython/trail.h"

using namespace hasten::runtime;

namespace {

/// Borrowed. Null where CPython has to be asked.
PyObject* storedAttribute(PyObject* object, const AttributeEntry& entry) {
  if (PyObject** field = fieldOf(object, entry.reading, entry.index)) return *field;
  if (entry.reading == Place::Item)
    return size_t(entry.index) < size_t(PyTuple_GET_SIZE(object)) ? PyTuple_GET_ITEM(object, entry.index)
                                                                  : nullptr;
  return entry.reading == Place::Class && isUnshadowed(object, entry) ? entry.value : nullptr;
}

} // namespace

PyObject* hasten::runtime::getAnyAttribute(PyObject* object, PyObject* name) {
  if (PyObject* value = storedAttribute(object, findAttribute(object, name))) return newReference(value);
  // A handler that reads one of the exception's own attributes has not seen its traceback.
  if (object != trail.exception || Py_TYPE(object)->tp_getattro != PyObject_GenericGetAttr ||
      _PyType_Lookup(Py_TYPE(object), name))
    settleTrail();
  const StandIn caller;
  return PyObject_GetAttr(object, name);
}

int32_t hasten::runtime::setAnyAttribute(PyObject* object, PyObject* name, PyObject* value) {
  const AttributeEntry& entry = findAttribute(object, name);
  if (PyObject** field = writableFieldOf(object, entry)) {
    if (!*field && entry.writing == Place::Value)
      _PyDictValues_AddToInsertionOrder(instanceValues(object), entry.index);
    Py_XSETREF(*field, newReference(value));
    return 0;
  }
  const StandIn caller;
  return PyObject_SetAttr(object, name, value);
}

int32_t hasten::runtime::getAnyMethod(PyObject* object, PyObject* name, PyObject** results) {
  PyObject* callable = nullptr;
  bool needsReceiver = false;
  // A receiver of None would read as no receiver.
  if (object == Py_None) {
    callable = PyObject_GetAttr(object, name);
  } else if (const AttributeEntry& entry = findAttribute(object, name);
             entry.reading == Place::Method && isUnshadowed(object, entry)) {
    callable = newReference(entry.value);
    needsReceiver = true;
  } else if (!(callable = Py_XNewRef(storedAttribute(object, entry)))) {
    needsReceiver = _PyObject_GetMethod(object, name, &callable);
  }
  if (!callable) return -1;
  results[0] = callable;
  results[1] = newReference(needsReceiver ? object : Py_None);
  return 0;
}

int32_t hasten_op_delete_attribute(PyObject* object, PyObject* name) {
  return PyObject_SetAttr(object, name, nullptr);
}

bool hasten_has_only_fields(PyObject* object, PyObject* cls, int64_t count) {
  PyTypeObject* type = Py_TYPE(object);
  if (kFreeThreaded || type != as<PyTypeObject>(cls)) return false;
  if (PyDictKeysObject* keys = sharedKeysIfAny(type))
    return instanceValues(object) && keys->dk_nentries == count;
  return !hasInstanceDict(type) && (!PyTuple_Check(object) || PyTuple_GET_SIZE(object) == count);
}

PyObject* hasten_stored_field(PyObject* object, PyObject* name) {
  PyObject* value = storedAttribute(object, findAttribute(object, name));
  return newReference(value ? value : Py_Ellipsis);
}
