// `print`. The file gets the same calls of `write` as from CPython, so it flushes at the same points.
#include "runtime/cpython/characters.h"
#include "runtime/cpython/stand_in.h"

using namespace hasten::runtime;

namespace {

/// Consumes `text`, which may be null.
int32_t print(PyObject* file, PyObject* text, PyObject* after) {
  static Name write("write");
  if (!text) return -1;
  const StandIn caller;
  const auto send = [&](PyObject* piece) { return bool(Ref(PyObject_CallMethodOneArg(file, write, piece))); };
  const bool written = send(text) && (after == Py_None || send(after));
  hasten_release_object(text);
  return written ? 0 : -1;
}

} // namespace

PyObject* hasten_standard_output() {
  static Name name("stdout");
  PyObject* file = PyDict_GetItemWithError(PyThreadState_Get()->interp->sysdict, name);
  if (!file && !PyErr_Occurred()) PyErr_SetString(PyExc_RuntimeError, "lost sys.stdout");
  return Py_XNewRef(file);
}

int32_t hasten_print_int(PyObject* file, HastenInt value, PyObject* after) {
  return file == Py_None ? 0 : print(file, hasten_int_to_str(value), after);
}

int32_t hasten_print_float(PyObject* file, double value, PyObject* after) {
  return file == Py_None ? 0 : print(file, hasten_float_to_str(value), after);
}

int32_t hasten_print_str(PyObject* file, PyObject* value, PyObject* after) {
  return file == Py_None ? 0 : print(file, Py_NewRef(value), after);
}
