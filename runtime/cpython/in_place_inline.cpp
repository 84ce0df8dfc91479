// Uses the lists, tuples and dicts that Python owns where they are.
#include "runtime/cpython/objects.h"

using namespace hasten::runtime;

namespace {

/// What the iterators of list and tuple both look like. The sequence is null once it has been used up.
struct SequenceIterator {
  PyObject base;
  Py_ssize_t index;
  PyObject* sequence;
};

/// Without the GIL, another thread may be resizing the list.
constexpr bool kListsHoldStill = !kFreeThreaded;

[[gnu::noinline]] int32_t setBoxedFloatAt(PyObject* object, HastenInt index, double value) {
  const Ref boxed(PyFloat_FromDouble(value));
  return boxed ? hasten_set_item_at(object, index, boxed) : -1;
}

} // namespace

int32_t hasten_op_next_or_null(PyObject* iterator, PyObject** result) {
  const bool ofList = kListsHoldStill && Py_IS_TYPE(iterator, &PyListIter_Type);
  if (ofList || Py_IS_TYPE(iterator, &PyTupleIter_Type)) {
    auto& [base, next, sequence] = *as<SequenceIterator>(iterator);
    if (const Py_ssize_t index = observe(next); sequence && size_t(index) < size_t(Py_SIZE(sequence)))
        [[likely]] {
      *result = newReference(ofList ? PyList_GET_ITEM(sequence, index) : PyTuple_GET_ITEM(sequence, index));
      publish(next, index + 1);
      return 0;
    }
  }
  // A variable of its own lets the caller keep `result` in a register.
  PyObject* item = nullptr;
  const int32_t status = callNext(iterator, &item);
  *result = item;
  return status;
}

int32_t hasten_op_unpack(int64_t star, PyObject* iterable, PyObject** results, int64_t count) {
  const bool isSequence = PyTuple_CheckExact(iterable) || (kListsHoldStill && PyList_CheckExact(iterable));
  if (star >= 0 || !isSequence || Py_SIZE(iterable) != count) [[unlikely]]
    return unpackIterable(star, iterable, results, count);
  PyObject* const* items = PyTuple_CheckExact(iterable) ? as<PyTupleObject>(iterable)->ob_item
                                                        : as<PyListObject>(iterable)->ob_item;
  for (int64_t i = 0; i < count; ++i) results[i] = newReference(items[i]);
  return 0;
}

bool hasten_is_list(PyObject* object) { return PyList_CheckExact(object); }
bool hasten_is_dict(PyObject* object) { return PyDict_CheckExact(object); }

int32_t hasten_set_float_at(PyObject* object, HastenInt index, double value) {
  int64_t place = untagSmall(index);
  if (!kFreeThreaded && isSmall(index) && PyList_CheckExact(object) &&
      settleIndex(place, PyList_GET_SIZE(object)) && overwriteFloat(PyList_GET_ITEM(object, place), value))
      [[likely]]
    return 0;
  return setBoxedFloatAt(object, index, value);
}

int32_t hasten_append_to_list(PyObject* list, PyObject* item) {
  const Py_ssize_t size = PyList_GET_SIZE(list);
  if (kFreeThreaded || size >= as<PyListObject>(list)->allocated) [[unlikely]]
    return PyList_Append(list, item);
  PyList_SET_ITEM(list, size, newReference(item));
  Py_SET_SIZE(list, size + 1);
  return 0;
}

PyObject* hasten_get_from_dict(PyObject* dict, PyObject* key, PyObject* fallback) {
  if (PyObject* value = dictItem(dict, key)) return value;
  return PyErr_Occurred() ? nullptr : newReference(fallback);
}
