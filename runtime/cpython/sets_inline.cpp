// Reading a real set or frozenset in place.
#include "runtime/cpython/ref.h"

using namespace hasten::runtime;

int64_t hasten_set_object_size(PyObject* set) { return as<PySetObject>(set)->mask + 1; }
int64_t hasten_set_object_length(PyObject* set) { return as<PySetObject>(set)->used; }

bool hasten_set_object_has_dummies(PyObject* set) {
  return as<PySetObject>(set)->fill != as<PySetObject>(set)->used;
}

int64_t hasten_set_object_hash(PyObject* set, int64_t slot) {
  const setentry& entry = as<PySetObject>(set)->table[slot];
  return entry.key ? entry.hash : -1;
}

PyObject* hasten_set_object_key(PyObject* set, int64_t slot) {
  return Py_NewRef(as<PySetObject>(set)->table[slot].key);
}
