// Building, iterating over and unpacking CPython's containers.
#include "runtime/cpython/bytecode.h"
#include "runtime/cpython/objects.h"

using namespace hasten::runtime;

namespace {

void copyReferences(PyObject** to, PyObject* const* from, int64_t count) {
  for (int64_t i = 0; i < count; ++i) to[i] = Py_NewRef(from[i]);
}

/// Fills the targets in order. Whatever it has filled is released unless it gets to the end.
class Unpacker {
public:
  Unpacker(PyObject* source, PyObject* iterator, PyObject** targets, int64_t count)
      : source_(source), iterator_(iterator), targets_(targets), count_(count) {}

  int32_t run(int64_t star) {
    if ((star < 0 ? fillExactly() : fillAround(star)) == 0) return 0;
    while (filled_ > 0) Py_DECREF(targets_[--filled_]);
    return -1;
  }

private:
  bool fillUpTo(int64_t end) {
    for (; filled_ < end; ++filled_)
      if (!(targets_[filled_] = PyIter_Next(iterator_))) return false;
    return true;
  }

  static int32_t tooFew(const char* bound, int64_t expected, int64_t got) {
    if (PyErr_Occurred()) return -1;
    return fail(PyExc_ValueError, "not enough values to unpack (expected %s%zd, got %zd)", bound, expected,
                got);
  }

  int32_t fillExactly() {
    if (!fillUpTo(count_)) return tooFew("", count_, filled_);
    if (!Ref(PyIter_Next(iterator_))) return PyErr_Occurred() ? -1 : 0;
    const bool tellsLength = HASTEN_PYTHON_314 && (PyList_CheckExact(source_) ||
                                                   PyTuple_CheckExact(source_) || PyDict_CheckExact(source_));
    if (const Py_ssize_t length = tellsLength ? PyObject_Size(source_) : 0; length > count_)
      return fail(PyExc_ValueError, "too many values to unpack (expected %zd, got %zd)", count_, length);
    return fail(PyExc_ValueError, "too many values to unpack (expected %zd)", count_);
  }

  int32_t fillAround(int64_t star) {
    if (!fillUpTo(star)) return tooFew("at least ", count_ - 1, filled_);
    PyObject* rest = PySequence_List(iterator_);
    if (!rest) return -1;
    targets_[filled_++] = rest;
    const int64_t after = count_ - filled_;
    const int64_t kept = PyList_GET_SIZE(rest) - after;
    if (kept < 0) return tooFew("at least ", count_ - 1, star + PyList_GET_SIZE(rest));
    for (int64_t i = 0; i < after; ++i) targets_[filled_++] = PyList_GET_ITEM(rest, kept + i);
    Py_SET_SIZE(rest, kept);
    return 0;
  }

  PyObject* source_;
  PyObject* iterator_;
  PyObject** targets_;
  int64_t count_;
  int64_t filled_ = 0;
};

} // namespace

PyObject* hasten_op_make_tuple(PyObject* const* items, int64_t count) {
  PyObject* tuple = PyTuple_New(count);
  if (tuple) copyReferences(as<PyTupleObject>(tuple)->ob_item, items, count);
  return tuple;
}

PyObject* hasten_op_make_list(PyObject* const* items, int64_t count) {
  PyObject* list = PyList_New(count);
  if (list) copyReferences(as<PyListObject>(list)->ob_item, items, count);
  return list;
}

PyObject* hasten_op_make_set(PyObject* const* items, int64_t count) {
  Ref set(PySet_New(nullptr));
  for (int64_t i = 0; set && i < count; ++i)
    if (PySet_Add(set, items[i]) < 0) return nullptr;
  return set.release();
}

PyObject* hasten_op_make_dict(PyObject* const* keysAndValues, int64_t count) {
  Ref dict(PyDict_New());
  for (int64_t i = 0; dict && i < count; i += 2)
    if (PyDict_SetItem(dict, keysAndValues[i], keysAndValues[i + 1]) < 0) return nullptr;
  return dict.release();
}

int32_t hasten_op_list_append(PyObject* list, PyObject* item) { return PyList_Append(list, item); }

int32_t hasten_op_list_extend(PyObject* list, PyObject* iterable) {
  if (lacksIteration(iterable))
    return fail(PyExc_TypeError, "Value after * must be an iterable, not %.200s", Py_TYPE(iterable)->tp_name);
  return Ref(_PyList_Extend(as<PyListObject>(list), iterable)) ? 0 : -1;
}

PyObject* hasten_op_list_to_tuple(PyObject* list) { return PyList_AsTuple(list); }

int32_t hasten_op_set_add(PyObject* set, PyObject* item) { return PySet_Add(set, item); }
int32_t hasten_op_set_update(PyObject* set, PyObject* iterable) { return _PySet_Update(set, iterable); }

int32_t hasten_op_dict_update(PyObject* dict, PyObject* mapping) {
  if (PyDict_CheckExact(mapping)) return PyDict_Update(dict, mapping);
  // Releases differ in which errors they take to mean that it is no mapping.
  static PyObject* update;
  return Ref(interpret(update, {{DICT_UPDATE, 1}}, {dict, mapping})) ? 0 : -1;
}

int32_t hasten::runtime::unpackIterable(int64_t star, PyObject* iterable, PyObject** results, int64_t count) {
  if (lacksIteration(iterable))
    return fail(PyExc_TypeError, "cannot unpack non-iterable %.200s object", Py_TYPE(iterable)->tp_name);
  const Ref iterator(PyObject_GetIter(iterable));
  return iterator ? Unpacker(iterable, iterator, results, count).run(star) : -1;
}

PyObject* hasten_op_get_iterator(PyObject* iterable) { return PyObject_GetIter(iterable); }

int32_t hasten::runtime::callNext(PyObject* iterator, PyObject** result) {
  *result = Py_TYPE(iterator)->tp_iternext(iterator);
  if (*result || !PyErr_Occurred()) return 0;
  if (!PyErr_ExceptionMatches(PyExc_StopIteration)) return -1;
  PyErr_Clear();
  return 0;
}
