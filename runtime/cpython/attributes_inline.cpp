// Reads and writes the attributes of instances that Python owns where they are, without a call.
#include "runtime/cpython/attribute_cache.h"
#include "runtime/cpython/objects.h"

using namespace hasten::runtime;

namespace {

struct Property {
  PyObject base;
  PyObject* getter;
  PyObject* setter;
};

/// Null unless the attribute is set, and assigning it only replaces its value.
PyObject** assignedField(PyObject* object, PyObject* name) {
  const AttributeEntry* entry = recalledAttribute(object, name);
  PyObject** field = entry ? writableFieldOf(object, *entry) : nullptr;
  return field && *field ? field : nullptr;
}

[[gnu::noinline]] int32_t setAnyAttributeToFloat(PyObject* object, PyObject* name, double value) {
  const Ref boxed(PyFloat_FromDouble(value));
  return boxed ? setAnyAttribute(object, name, boxed) : -1;
}

} // namespace

PyObject* hasten_op_get_attribute(PyObject* object, PyObject* name) {
  if (const AttributeEntry* entry = recalledAttribute(object, name)) [[likely]]
    if (PyObject** field = fieldOf(object, entry->reading, entry->index); field && *field) [[likely]]
      return newReference(*field);
  return getAnyAttribute(object, name);
}

int32_t hasten_op_set_attribute(PyObject* object, PyObject* name, PyObject* value) {
  PyObject** field = assignedField(object, name);
  if (!field) [[unlikely]]
    return setAnyAttribute(object, name, value);
  PyObject* old = *field;
  *field = newReference(value);
  hasten_release_object(old);
  return 0;
}

int32_t hasten_set_float_attribute(PyObject* object, PyObject* name, double value) {
  if (PyObject** field = assignedField(object, name); field && overwriteFloat(*field, value)) [[likely]]
    return 0;
  return setAnyAttributeToFloat(object, name, value);
}

int32_t hasten_op_get_method(PyObject* object, PyObject* name, PyObject** results) {
  // A receiver of None would read as no receiver.
  const AttributeEntry* entry = object == Py_None ? nullptr : recalledAttribute(object, name);
  if (entry && entry->reading == Place::Method && isUnshadowed(object, *entry)) [[likely]] {
    results[0] = newReference(entry->value);
    results[1] = newReference(object);
    return 0;
  }
  // Variables of its own let the caller keep the results in registers.
  PyObject* found[2] = {};
  const int32_t status = getAnyMethod(object, name, found);
  results[0] = found[0];
  results[1] = found[1];
  return status;
}

PyObject* hasten_as_method(PyObject* function, PyObject* receiver) {
  return newReference(receiver == Py_None ? Py_None : function);
}

PyObject* hasten_property_function(PyObject* object, PyObject* name, bool sets) {
  const AttributeEntry* entry = recalledAttribute(object, name);
  if (!entry) [[unlikely]]
    entry = &findAttribute(object, name);
  if ((sets ? entry->writing : entry->reading) != Place::Property) return newReference(Py_None);
  PyObject* function = sets ? as<Property>(entry->value)->setter : as<Property>(entry->value)->getter;
  return newReference(function ? function : Py_None);
}
