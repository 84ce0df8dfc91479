#include "runtime/cpython/peeks.h"

#include "runtime/core/host.h"
#include "runtime/cpython/gil.h"
#include "runtime/cpython/program.h"

namespace hasten::runtime {
namespace {

/// Another thread may be reading a value that has been replaced, so none is let go. A global that keeps
/// changing is therefore read with the GIL.
constexpr int64_t kMostValuesKept = 16;

constinit DictWatch watch;

/// Little can tell that one of these lives on.
bool canBeKept(PyObject* value) {
  return PyLong_CheckExact(value) || PyFloat_CheckExact(value) || PyBool_Check(value) || value == Py_None ||
         PyFunction_Check(value) || PyCFunction_Check(value) || PyModule_CheckExact(value);
}

void keep(HastenGlobalPeek& peek, PyObject* globals, PyObject* name, PyObject* value) {
  if (value != peek.value && (peek.valuesKept == kMostValuesKept || !canBeKept(value))) return;
  const uint64_t* source = peek.source ? peek.source : watch.follow(globals, name);
  // A builtin depends on two dicts.
  if (!source || PyDict_GetItem(globals, name) != value) return;
  if (value != peek.value) {
    if (!holdUntilExit(value)) return;
    ++peek.valuesKept;
    __atomic_store_n(&peek.value, value, __ATOMIC_RELAXED);
  }
  __atomic_store_n(&peek.version, *source, __ATOMIC_RELEASE);
  __atomic_store_n(&peek.source, source, __ATOMIC_RELEASE);
}

} // namespace

PyObject* peekUncached(HastenGlobalPeek& peek, PyObject* globals, PyObject* name) {
  host::holdGil();
  PyObject* value = lookupGlobalUncached(&peek.cache, globals, name);
  if (!value) return nullptr;
  if (hasReleasedGil) keep(peek, globals, name, value);
  // The dict has a reference, unless loading a lazy import has unbound the name.
  if (Py_REFCNT(value) > 1) Py_DECREF(value);
  return value;
}

} // namespace hasten::runtime
