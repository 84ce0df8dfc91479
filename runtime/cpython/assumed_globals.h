// Tells whether a library's class, function or constant is still as its statement made it: see
// src/specialize/assumptions.cpp.
#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// `E @ (class, (number, names of its variables, names of members that nothing is assumed of))`
PyObject* sealClass(PyObject* entry, PyObject* description);

/// What an entry remembers of a global that it has verified, which is never 0: its place in the module's
/// dict, and for a class the version tag, which no other class or later state of this one has.
inline int64_t makeMemo(int64_t place, uint32_t version) { return (place + 2) << 32 | version; }
inline int64_t rememberedPlace(int64_t memo) { return (memo >> 32) - 2; }

inline bool hasRememberedVersion(PyObject* value, int64_t memo) {
  return value && PyType_Check(value) && uint32_t(memo) != 0 &&
         as<PyTypeObject>(value)->tp_version_tag == uint32_t(memo);
}

bool isLiteral(PyObject* value, PyObject* literal);

/// `expected` is a function's code, or a literal.
inline bool isAsExpected(PyObject* value, PyObject* expected) {
  if (PyFunction_Check(value)) return PyFunction_GET_CODE(value) == expected;
  return value == expected || isLiteral(value, expected);
}

} // namespace hasten::runtime
