// What the inlined operations on objects share with their slow paths.
#pragma once

#include "runtime/cpython/ref.h"

#include "runtime/core/operator.h"
#include "runtime/core/tagged.h"

namespace hasten::runtime {

/// Py_NewRef. CPython 3.12 and 3.13 write half of the count here and read all of it in Py_DECREF, which
/// stalls the processor when the two are close together.
inline PyObject* newReference(PyObject* object) {
#if PY_VERSION_HEX >= 0x030C0000 && PY_VERSION_HEX < 0x030E0000 && !defined(Py_GIL_DISABLED)
  if (!_Py_IsImmortal(object)) ++object->ob_refcnt;
  return object;
#else
  return Py_NewRef(object);
#endif
}

/// Frees an object that has lost its last reference.
void dispose(PyObject* object);

inline HastenList* pinnedList(uintptr_t pin) {
  return pin & 1 ? reinterpret_cast<HastenList*>(pin - 1) : nullptr;
}

/// For an exact int that is not compact.
HastenInt unboxWideInt(PyObject* number);

int32_t unpackIterable(int64_t star, PyObject* iterable, PyObject** results, int64_t count);
int32_t callNext(PyObject* iterator, PyObject** result);
PyObject* getItemBoxed(PyObject* object, HastenInt index);
int32_t setItemBoxed(PyObject* object, HastenInt index, PyObject* value);
PyObject* lookupGlobalUncached(HastenGlobalCache* cache, PyObject* globals, PyObject* name);

/// Where an exact list keeps that item, or null for any other object or an index out of range.
inline PyObject** listSlot(PyObject* object, int64_t index) {
  if (!PyList_CheckExact(object)) return nullptr;
  if (index < 0) index += PyList_GET_SIZE(object);
  return uint64_t(index) < uint64_t(PyList_GET_SIZE(object)) ? as<PyListObject>(object)->ob_item + index
                                                             : nullptr;
}

/// The same for a list or a tuple.
inline PyObject** sequenceSlot(PyObject* object, int64_t index) {
  if (PyList_CheckExact(object)) [[likely]]
    return listSlot(object, index);
  if (!PyTuple_CheckExact(object)) return nullptr;
  if (index < 0) index += PyTuple_GET_SIZE(object);
  return uint64_t(index) < uint64_t(PyTuple_GET_SIZE(object)) ? as<PyTupleObject>(object)->ob_item + index
                                                              : nullptr;
}

/// The value, borrowed, if entry `index` of the dict has that very key. A stale index is harmless.
inline PyObject* valueAtEntry(PyObject* dict, int64_t index, PyObject* name) {
  PyDictKeysObject* keys = as<PyDictObject>(dict)->ma_keys;
  if (keys->dk_kind != DICT_KEYS_UNICODE || uint64_t(index) >= uint64_t(keys->dk_nentries)) return nullptr;
  const PyDictUnicodeEntry& entry = DK_UNICODE_ENTRIES(keys)[index];
  return entry.me_key == name ? entry.me_value : nullptr;
}

} // namespace hasten::runtime
