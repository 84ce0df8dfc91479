// What the inlined operations on objects share with their slow paths.
#pragma once

#include "runtime/cpython/ref.h"

#include "runtime/core/operator.h"
#include "runtime/core/tagged.h"

namespace hasten::runtime {

/// Goes on from a dropReference that gave true.
void dispose(PyObject* object);

inline HastenList* pinnedList(uintptr_t pin) {
  return pin & 1 ? reinterpret_cast<HastenList*>(pin - 1) : nullptr;
}

PyObject* boxWord(int64_t value);
/// For an exact int that is not compact.
HastenInt unboxWideInt(PyObject* number);

int32_t unpackIterable(int64_t star, PyObject* iterable, PyObject** results, int64_t count);
int32_t callNext(PyObject* iterator, PyObject** result);
PyObject* getItemBoxed(PyObject* object, HastenInt index);
int32_t setItemBoxed(PyObject* object, HastenInt index, PyObject* value);
PyObject* lookupGlobalUncached(HastenGlobalCache* cache, PyObject* globals, PyObject* name);

/// Changes the float in place, if its one owner is about to replace it anyway.
inline bool overwriteFloat(PyObject* old, double value) {
  if (kFreeThreaded || !PyFloat_CheckExact(old) || Py_REFCNT(old) != 1) return false;
  as<PyFloatObject>(old)->ob_fval = value;
  return true;
}

/// Makes a negative index count from the end. False if it is out of range.
inline bool settleIndex(int64_t& index, int64_t length) {
  if (index < 0) index += length;
  return uint64_t(index) < uint64_t(length);
}

/// A new reference to that item of an exact list or tuple. Null, with no exception, for any other object or
/// an index out of range.
inline PyObject* sequenceItem(PyObject* object, int64_t index) {
  if (!PyList_CheckExact(object)) [[unlikely]] {
    if (!PyTuple_CheckExact(object) || !settleIndex(index, PyTuple_GET_SIZE(object))) return nullptr;
    return newReference(PyTuple_GET_ITEM(object, index));
  }
  if (!settleIndex(index, PyList_GET_SIZE(object))) return nullptr;
#if HASTEN_FREE_THREADED
  // Another thread may be shortening it.
  PyObject* item = PyList_GetItemRef(object, index);
  if (!item) PyErr_Clear();
  return item;
#else
  return newReference(PyList_GET_ITEM(object, index));
#endif
}

/// False, with no exception, for anything but an exact list and an index in range.
inline bool setListItem(PyObject* object, int64_t index, PyObject* value) {
  if (!PyList_CheckExact(object)) return false;
  PyObject* old;
  {
    const ObjectLock lock(object);
    if (!settleIndex(index, PyList_GET_SIZE(object))) return false;
    PyObject*& slot = as<PyListObject>(object)->ob_item[index];
    old = slot;
    publish(slot, newReference(value));
  }
  Py_DECREF(old);
  return true;
}

/// The value, borrowed, if entry `index` of the dict has that very key. A stale index is harmless. Without
/// the GIL the entries may be freed at any time, so it finds nothing.
inline PyObject* valueAtEntry(PyObject* dict, int64_t index, PyObject* name) {
  if (kFreeThreaded) return nullptr;
  PyDictKeysObject* keys = as<PyDictObject>(dict)->ma_keys;
  if (keys->dk_kind != DICT_KEYS_UNICODE || uint64_t(index) >= uint64_t(keys->dk_nentries)) return nullptr;
  const PyDictUnicodeEntry& entry = DK_UNICODE_ENTRIES(keys)[index];
  return entry.me_key == name ? entry.me_value : nullptr;
}

} // namespace hasten::runtime
