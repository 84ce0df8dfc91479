// Remembers where the instances of a class have a name in their own dicts. Unlike attribute_cache.h, it
// serves instances that were given a whole dict, and classes with a `__getattr__`.
#pragma once

#include "runtime/cpython/attribute_cache.h"
#include "runtime/cpython/version/own_dicts.h"
#include "runtime/plugins.h"

namespace hasten::plugin {

struct DictPlace {
  /// One of the program's constants.
  PyObject* name;
  /// Owned: the equal str that the last dict had. Null if the class has a say in reading the name.
  PyObject* key;
  uint32_t version;
  uint32_t index;
};

constexpr size_t kDictPlaces = 256;
[[gnu::visibility("hidden")]] extern DictPlace dictPlaces[kDictPlaces];

inline DictPlace& dictPlaceOf(PyObject* object, PyObject* name) {
  return dictPlaces[runtime::attributeHash(Py_TYPE(object), name) % kDictPlaces];
}

/// Borrowed, or null.
PyObject* findDictAttribute(PyObject* object, PyObject* name);

} // namespace hasten::plugin
