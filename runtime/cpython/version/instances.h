// How each version keeps the attributes of an instance whose `__dict__` nobody has asked for: as an array of
// values, whose names are keys that the class holds.
#pragma once

#include "runtime/cpython/version/headers.h"

namespace hasten::runtime {

inline bool hasInstanceDict(PyTypeObject* type) {
  return type->tp_dictoffset != 0 || (type->tp_flags & Py_TPFLAGS_MANAGED_DICT);
}

/// Null if the class's instances never have such values.
inline PyDictKeysObject* sharedKeysIfAny(PyTypeObject* type) {
#if HASTEN_PYTHON_313
  constexpr unsigned long kFlags = Py_TPFLAGS_HEAPTYPE | Py_TPFLAGS_INLINE_VALUES;
#else
  constexpr unsigned long kFlags = Py_TPFLAGS_HEAPTYPE | Py_TPFLAGS_MANAGED_DICT;
#endif
  return (type->tp_flags & kFlags) == kFlags ? reinterpret_cast<PyHeapTypeObject*>(type)->ht_cached_keys
                                             : nullptr;
}

inline PyDictKeysObject* sharedKeys(PyTypeObject* type) {
  return reinterpret_cast<PyHeapTypeObject*>(type)->ht_cached_keys;
}

/// For a class with shared keys. Null once the attributes have moved to a dict.
inline PyDictValues* instanceValues(PyObject* object) {
#if HASTEN_PYTHON_313
  const size_t size = HASTEN_PYTHON_314 ? Py_TYPE(object)->tp_basicsize : sizeof(PyObject);
  auto* values = reinterpret_cast<PyDictValues*>(reinterpret_cast<char*>(object) + size);
  return values->valid ? values : nullptr;
#elif HASTEN_PYTHON_312
  const uintptr_t word = reinterpret_cast<uintptr_t*>(object)[-3];
  return word & 1 ? reinterpret_cast<PyDictValues*>(word + 1) : nullptr;
#else
  return reinterpret_cast<PyDictValues**>(object)[-4];
#endif
}

/// From 3.13 a dict can be a view of the values, and has to learn of each change.
inline bool sharesValuesWithDict([[maybe_unused]] PyObject* object) {
#if HASTEN_PYTHON_313
  return reinterpret_cast<PyObject**>(object)[HASTEN_FREE_THREADED ? -1 : -3] != nullptr;
#else
  return false;
#endif
}

/// For a class that has just been searched.
inline bool hasVersionTag(PyTypeObject* type) {
  return type->tp_version_tag != 0 && (HASTEN_PYTHON_313 || (type->tp_flags & Py_TPFLAGS_VALID_VERSION_TAG));
}

} // namespace hasten::runtime
