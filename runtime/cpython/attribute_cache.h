// Remembers where the instances of a class keep an attribute. A class gets a new version tag whenever it or a
// base changes, so an entry is never stale. Without the GIL nothing is remembered.
#pragma once

#include "runtime/cpython/ref.h"
#include "runtime/cpython/version/instances.h"

namespace hasten::runtime {

enum class Place : uint8_t {
  Elsewhere, ///< CPython has to find it.
  Slot,      ///< `index` bytes into the instance.
  Value,     ///< Among the values that instances hold in place of a dict.
  Item,      ///< In a named tuple.
  Class,     ///< `value` itself. `index` is how many names the instances had, or -1 if they have no dict.
  Method,    ///< The same, for a function that takes the instance first.
  Property,  ///< `value` is the property.
};

struct alignas(32) AttributeEntry {
  /// One of the program's constants.
  PyObject* name;
  uint32_t version;
  int32_t index;
  /// Borrowed from the class.
  PyObject* value;
  Place reading;
  Place writing;
};

constexpr size_t kAttributeEntries = 2048;
[[gnu::visibility("hidden")]] extern AttributeEntry attributeEntries[kAttributeEntries];

inline size_t attributeHash(PyTypeObject* type, PyObject* name) {
  return (type->tp_version_tag + (reinterpret_cast<uintptr_t>(name) >> 4)) % kAttributeEntries;
}

inline bool describes(const AttributeEntry& entry, PyTypeObject* type, PyObject* name) {
  return entry.name == name && entry.version == type->tp_version_tag;
}

/// Null unless it is in the first place to look.
inline const AttributeEntry* recalledAttribute(PyObject* object, PyObject* name) {
  if (kFreeThreaded) return nullptr;
  const AttributeEntry& entry = attributeEntries[attributeHash(Py_TYPE(object), name)];
  return describes(entry, Py_TYPE(object), name) ? &entry : nullptr;
}

/// Runs no Python code. The result is good until the next call.
const AttributeEntry& findAttribute(PyObject* object, PyObject* name);

/// Null unless the instance itself has a place for the attribute. That place may be empty.
inline PyObject** fieldOf(PyObject* object, Place place, int32_t index) {
  if (place == Place::Slot) return reinterpret_cast<PyObject**>(reinterpret_cast<char*>(object) + index);
  PyDictValues* values = place == Place::Value ? instanceValues(object) : nullptr;
  return values ? &values->values[index] : nullptr;
}

inline PyObject** writableFieldOf(PyObject* object, const AttributeEntry& entry) {
  if (entry.writing == Place::Value && sharesValuesWithDict(object)) return nullptr;
  return fieldOf(object, entry.writing, entry.index);
}

/// For a Class or Method entry: true if the instance is sure to have no attribute of that name.
inline bool isUnshadowed(PyObject* object, const AttributeEntry& entry) {
  return entry.index < 0 ||
         (instanceValues(object) && sharedKeys(Py_TYPE(object))->dk_nentries == entry.index);
}

// What the inlined operations do when the first place to look does not settle them.
PyObject* getAnyAttribute(PyObject* object, PyObject* name);
int32_t setAnyAttribute(PyObject* object, PyObject* name, PyObject* value);
int32_t getAnyMethod(PyObject* object, PyObject* name, PyObject** results);

} // namespace hasten::runtime
