#include "runtime/cpython/assumed_globals.h"
#include "runtime/cpython/objects.h"

using namespace hasten::runtime;

bool hasten_is_same_class(PyObject* globals, PyObject* name, int64_t memo) {
  return globals && hasRememberedState(valueAtEntry(globals, rememberedPlace(memo), name), memo);
}

bool hasten_is_same_global(PyObject* globals, PyObject* name, int64_t memo, PyObject* expected) {
  PyObject* value = globals ? valueAtEntry(globals, rememberedPlace(memo), name) : nullptr;
  return value && isAsExpected(value, expected);
}
