// Tells whether a library's class, function or constant is still as its statement made it: see
// src/specialize/assumptions.cpp.
#pragma once

#include "runtime/core/per_thread.h"
#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// `E @ (class, (number, names of its variables, names of members that nothing is assumed of))`
PyObject* sealClass(PyObject* entry, PyObject* description);

/// Registering a class with `Sequence` or `Mapping` sets one of these, and leaves its version as it was.
inline int64_t patternFlags(PyTypeObject* type) {
  return observe(type->tp_flags) & (Py_TPFLAGS_SEQUENCE | Py_TPFLAGS_MAPPING);
}

/// No other class or later state of this one has the same, unless the version is 0.
inline int64_t classState(PyTypeObject* type, uint32_t version) { return patternFlags(type) << 32 | version; }

/// What an entry remembers of a global that it has verified, which is never 0: its place in the module's
/// dict, and the state of a class.
constexpr int kStateBits = 39;
inline int64_t makeMemo(int64_t place, int64_t state) { return (place + 2) << kStateBits | state; }
inline int64_t rememberedPlace(int64_t memo) { return (memo >> kStateBits) - 2; }
inline int64_t rememberedState(int64_t memo) { return memo & ((int64_t{1} << kStateBits) - 1); }

inline bool hasRememberedState(PyObject* value, int64_t memo) {
  if (!value || !PyType_Check(value) || uint32_t(memo) == 0) return false;
  return classState(as<PyTypeObject>(value), as<PyTypeObject>(value)->tp_version_tag) ==
         rememberedState(memo);
}

bool isLiteral(PyObject* value, PyObject* literal);

/// `expected` is a function's code, a literal, or `...` for any value.
inline bool isAsExpected(PyObject* value, PyObject* expected) {
  if (expected == Py_Ellipsis) return true;
  if (PyFunction_Check(value)) return PyFunction_GET_CODE(value) == expected;
  return value == expected || isLiteral(value, expected);
}

} // namespace hasten::runtime
