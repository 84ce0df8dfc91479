// Subscripts and slices of arbitrary objects.
#include "runtime/cpython/objects.h"
#include "runtime/cpython/stand_in.h"

using namespace hasten::runtime;

PyObject* hasten_op_get_item(PyObject* object, PyObject* key) {
  if (PyDict_CheckExact(object)) return PyDict_Type.tp_as_mapping->mp_subscript(object, key);
  if (PyLong_CheckExact(key) && isCompact(key))
    if (PyObject* item = sequenceItem(object, compactValue(key))) return item;
  const StandIn caller;
  return PyObject_GetItem(object, key);
}

int32_t hasten_op_set_item(PyObject* object, PyObject* key, PyObject* value) {
  if (PyDict_CheckExact(object)) return PyDict_SetItem(object, key, value);
  if (PyLong_CheckExact(key) && isCompact(key) && setListItem(object, compactValue(key), value)) return 0;
  const StandIn caller;
  return PyObject_SetItem(object, key, value);
}

int32_t hasten_op_delete_item(PyObject* object, PyObject* key) { return PyObject_DelItem(object, key); }

PyObject* hasten::runtime::getItemBoxed(PyObject* object, HastenInt index) {
  const StandIn caller;
  const Ref key(hasten_box_int(index));
  return key ? PyObject_GetItem(object, key) : nullptr;
}

int32_t hasten::runtime::setItemBoxed(PyObject* object, HastenInt index, PyObject* value) {
  const StandIn caller;
  const Ref key(hasten_box_int(index));
  return key ? PyObject_SetItem(object, key, value) : -1;
}

PyObject* hasten_op_make_slice(PyObject* start, PyObject* stop, PyObject* step) {
  return PySlice_New(start, stop, step);
}

PyObject* hasten_op_get_slice(PyObject* object, PyObject* start, PyObject* stop, PyObject* step) {
  const Ref slice(PySlice_New(start, stop, step));
  return slice ? PyObject_GetItem(object, slice) : nullptr;
}

int32_t hasten_op_set_slice(PyObject* object, PyObject* start, PyObject* stop, PyObject* step,
                            PyObject* value) {
  const StandIn caller;
  const Ref slice(PySlice_New(start, stop, step));
  return slice ? PyObject_SetItem(object, slice, value) : -1;
}

int32_t hasten_op_delete_slice(PyObject* object, PyObject* start, PyObject* stop, PyObject* step) {
  const Ref slice(PySlice_New(start, stop, step));
  return slice ? PyObject_DelItem(object, slice) : -1;
}
