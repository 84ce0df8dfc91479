// hasten_open: turns the payload into constants, and into code objects whose prologues enter native code.
#include "runtime/cpython/program.h"

#include "runtime/cpython/bindings.h"
#include "runtime/cpython/gil.h"
#include "runtime/cpython/library_members.h"
#include "runtime/cpython/regions.h"
#include "runtime/cpython/worker.h"
#include "runtime/plugin_names.h"

#include <marshal.h>

namespace hasten::runtime {

constinit Program program;

namespace {

/// The list behind holdUntilExit, or null once it has been emptied. It is never freed, since a daemon thread
/// may be about to add to it.
PyObject* held;

bool isExiting = false;

void letGo(PyObject*) {
  // A child of `multiprocessing` starts by dropping the callbacks that it has inherited.
  if (!isExiting) return;
  // A library's module need not be in `sys.modules` any more, so its dict may go now.
  if (program.bindings) program.abandoned = true;
  stopReleasingGil();
  PyObject* list = held;
  publish<PyObject*>(held, nullptr);
  PyList_SetSlice(list, 0, PY_SSIZE_T_MAX, nullptr);
}

PyObject* noteExit(PyObject*, PyObject*) {
  isExiting = true;
  return Py_NewRef(Py_None);
}

/// What we still held at shutdown would never be finalized. `atexit` drops its callbacks just before that
/// starts, so one of them owns the list.
bool startHolding() {
  static PyMethodDef method = {"hasten_exit", noteExit, METH_NOARGS, nullptr};
  if (!(held = PyList_New(0))) return false;
  const Ref owner(PyCapsule_New(&held, nullptr, letGo));
  const Ref callback(owner ? PyCFunction_New(&method, owner) : nullptr);
  const Ref atexit(callback ? PyImport_ImportModule("atexit") : nullptr);
  return atexit && Ref(PyObject_CallMethod(atexit, "register", "O", callback.get()));
}

PyObject* readStats(PyObject*, PyObject*) {
  const Counts counts = totalCounts();
  return Py_BuildValue("nnn", counts.nativeEntries, counts.pythonFallbacks, counts.guardExits);
}

PyObject* readLiveBytes(PyObject*, PyObject*) { return PyLong_FromLongLong(measureLiveBytes()); }

PyObject* makeStatsReader() {
  static PyMethodDef stats = {"hasten_stats", readStats, METH_NOARGS, nullptr};
  static PyMethodDef liveBytes = {"hasten_live_bytes", readLiveBytes, METH_NOARGS, nullptr};
  const Ref measurer(PyCFunction_New(&liveBytes, nullptr));
  return measurer ? PyCFunction_New(&stats, measurer) : nullptr;
}

/// The N of b"\0hasten-entry:N", or -1 for any other constant.
int64_t placeholderIndex(PyObject* constant) {
  constexpr char kPrefix[] = "\0hasten-entry:";
  constexpr Py_ssize_t kPrefixSize = sizeof kPrefix - 1;
  if (!PyBytes_CheckExact(constant) || PyBytes_GET_SIZE(constant) <= kPrefixSize) return -1;
  const char* text = PyBytes_AS_STRING(constant);
  if (memcmp(text, kPrefix, kPrefixSize) != 0) return -1;
  int64_t index = 0;
  for (Py_ssize_t i = kPrefixSize; i < PyBytes_GET_SIZE(constant); ++i) {
    if (text[i] < '0' || text[i] > '9') return -1;
    index = index * 10 + (text[i] - '0');
    if (index >= hasten_program.entryCount) return -1;
  }
  return index;
}

bool replaceIfRegion(PyObject*& constant) {
  PyObject* region = makeRegion(constant);
  if (!region) return !PyErr_Occurred();
  stopCounting(region);
  Py_SETREF(constant, region);
  return true;
}

/// Works in place, since nothing has seen these objects yet. Ignores anything but code.
bool replacePlaceholders(PyObject* code) {
  if (!PyCode_Check(code)) return true;
  PyObject* constants = as<PyCodeObject>(code)->co_consts;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constants); ++i) {
    PyObject*& constant = as<PyTupleObject>(constants)->ob_item[i];
    if (!replacePlaceholders(constant) || !replaceIfRegion(constant)) return false;
    if (const int64_t index = placeholderIndex(constant); index >= 0) {
      PyObject* entry = makeEntry(index, as<PyCodeObject>(code));
      if (!entry) return false;
      stopCounting(entry);
      Py_SETREF(constant, entry);
    }
  }
  return true;
}

/// Lookups of attributes, globals and keywords compare addresses first.
void internNames(PyObject*& constant) {
  if (PyUnicode_CheckExact(constant) && PyUnicode_IsIdentifier(constant)) PyUnicode_InternInPlace(&constant);
  if (!PyTuple_CheckExact(constant)) return;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constant); ++i)
    internNames(as<PyTupleObject>(constant)->ob_item[i]);
}

bool fillConstants(PyObject* constants) {
  program.constantCount = PyTuple_GET_SIZE(constants);
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constants); ++i) {
    PyObject*& constant = hasten_constants[i] = hasten_tuple_item(constants, i);
    internNames(constant);
    if (PyLong_CheckExact(constant) || PyFloat_CheckExact(constant) || PyUnicode_CheckExact(constant))
      stopCounting(constant);
    if (!replacePlaceholders(constant) || !replaceIfRegion(constant)) return false;
  }
  return true;
}

/// False with no exception when a builtin is not genuine.
bool fillLateConstants(PyObject* assumptions) {
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(program.late); ++i) {
    PyObject* row = PyTuple_GET_ITEM(program.late, i);
    PyObject* name = PyTuple_GET_ITEM(row, 1);
    PyObject*& constant = hasten_constants[intItem(row, 0)];
    Py_CLEAR(constant);
    if (!PyUnicode_Check(name)) continue;
    // See hasten_numpy_member.
    if (!(constant = isBoundLate(library::textOf(name)) ? Py_NewRef(name) : findGenuineBuiltin(name)))
      return false;
    const int assumed = PySequence_Contains(assumptions, PyTuple_GET_ITEM(row, 0));
    if (assumed < 0 || (assumed && !program.assumptions.add(name, constant))) return false;
  }
  return true;
}

template <typename Item>
bool allocateTable(Item**& table, PyObject* rows) {
  table = static_cast<Item**>(PyMem_RawCalloc(PyTuple_GET_SIZE(rows), sizeof(Item*)));
  return table || PyErr_NoMemory();
}

PyObject* openProgram() {
  PyObject* payload = PyMarshal_ReadObjectFromString(hasten_program.payload, hasten_program.payloadSize);
  PyObject *constants, *assumptions;
  PyTypeObject* tuple = &PyTuple_Type;
  if (!payload || !PyArg_ParseTuple(payload, "O!O!O!O!O!O!|O!:hasten_open", tuple, &program.modules, tuple,
                                    &constants, tuple, &program.late, tuple, &program.sites, tuple,
                                    &program.entries, tuple, &assumptions, tuple, &program.bindings))
    return nullptr;
  if (!allocateTable(program.globals, program.modules) || !allocateTable(program.stubs, program.sites))
    return nullptr;
  if (!fillConstants(constants)) return nullptr;
  if (!fillLateConstants(assumptions)) return PyErr_Occurred() ? nullptr : Py_NewRef(Py_None);
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(program.modules); ++i)
    if (!replacePlaceholders(PyTuple_GET_ITEM(PyTuple_GET_ITEM(program.modules, i), 2))) return nullptr;
  if (!startHolding()) return nullptr;
  renewLastResort();
  if (!program.bindings) return Py_BuildValue("ON", program.modules, makeStatsReader());
  static PyMethodDef adopt = {"hasten_adopt", adoptModule, METH_VARARGS, nullptr};
  return Py_BuildValue("ONN", program.modules, makeStatsReader(), PyCFunction_New(&adopt, nullptr));
}

} // namespace

bool holdUntilExit(PyObject* object) {
  PyObject* list = observe(held);
  if (list && PyList_Append(list, object) < 0) return PyErr_Clear(), false;
  return list;
}

void recordGlobals(int64_t module, PyObject* globals) {
  if (!holdUntilExit(globals)) Py_INCREF(globals);
  program.globals[module] = globals;
  if (program.bindings) program.assumptions.addModule(module);
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(program.late); ++i) {
    PyObject* row = PyTuple_GET_ITEM(program.late, i);
    if (PyLong_Check(PyTuple_GET_ITEM(row, 1)) && intItem(row, 1) == module)
      hasten_constants[intItem(row, 0)] = globals;
  }
}

} // namespace hasten::runtime

__attribute__((visibility("default"))) void* hasten_open() {
  // Generated code has static state, so a second call cannot start afresh.
  static PyObject* opened;
  if (!opened) opened = hasten::runtime::openProgram();
  return Py_XNewRef(opened);
}
