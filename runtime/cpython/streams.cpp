// The standard streams. `print` makes the same calls of `write` as CPython's, so a file flushes at the same
// points.
#include "runtime/common/characters.h"
#include "runtime/cpython/stand_in.h"
#include "runtime/cpython/trail.h"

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

PyObject* standardStream(PyObject* name) {
  PyObject* file = dictItem(PyThreadState_Get()->interp->sysdict, name);
  if (!file && !PyErr_Occurred()) PyErr_Format(PyExc_RuntimeError, "lost sys.%U", name);
  return file;
}

} // namespace

PyObject* hasten_standard_input() {
  static Name name("stdin");
  return standardStream(name);
}

PyObject* hasten_standard_output() {
  static Name name("stdout");
  return standardStream(name);
}

PyObject* hasten_closer_of(PyObject* file) {
  PyObject* closer = PyCapsule_New(file, nullptr, [](PyObject* capsule) {
    settleTrail();
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    const Ref held(static_cast<PyObject*>(PyCapsule_GetPointer(capsule, nullptr)));
    if (!Ref(PyObject_CallMethod(held, "close", nullptr))) PyErr_WriteUnraisable(held);
    PyErr_Restore(type, error, traceback);
  });
  if (closer) Py_INCREF(file);
  return closer;
}

PyObject* hasten_require_exact_text(PyObject* text, bool binary) {
  if (binary && PyBytes_Check(text))
    return PyBytes_FromStringAndSize(PyBytes_AS_STRING(text), PyBytes_GET_SIZE(text));
  if (!binary && PyUnicode_Check(text)) return PyUnicode_FromObject(text);
  return PyErr_Format(PyExc_TypeError,
                      "hasten: the standard input has been replaced, and gives %.200s instead of %s",
                      Py_TYPE(text)->tp_name, binary ? "bytes" : "str");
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
