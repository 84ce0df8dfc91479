// Globals, cells and imports.
#include "runtime/cpython/namespaces.h"

#include "runtime/core/host.h"
#include "runtime/cpython/bytecode.h"
#include "runtime/cpython/objects.h"
#include "runtime/cpython/program.h"
#include "runtime/cpython/stand_in.h"

using namespace hasten::runtime;

namespace {

PyObject* builtinsDict() { return PyThreadState_Get()->interp->builtins; }

void raiseUndefined(PyObject* name) {
  const char* text = PyUnicode_AsUTF8(name);
  const Ref message(text ? PyUnicode_FromFormat("name '%.200s' is not defined", text) : nullptr);
  if (message) raiseNameError(message, name);
}

/// Looks the name up, and leaves in `index` the entry that has it.
PyObject* findEntry(PyObject* dict, PyObject* name, int64_t& index) {
  constexpr int64_t kNotWorthScanning = -1;
  if (PyObject* value = valueAtEntry(dict, index, name)) return Py_NewRef(value);
  PyObject* value = dictItem(dict, name);
  if (!kFreeThreaded && value && index != kNotWorthScanning) {
    // This ends at -1 when the dict's key is an equal str and not the same one.
    index = as<PyDictObject>(dict)->ma_keys->dk_nentries - 1;
    while (index != kNotWorthScanning && !valueAtEntry(dict, index, name)) --index;
  }
  return value;
}

PyObject* findGlobal(HastenGlobalCache& cache, PyObject* globals, PyObject* name) {
  PyObject* value = findEntry(globals, name, cache.words[0]);
  if (value && isLazyImport(value)) {
    const StandIn caller;
    return loadLazyImport(Ref(value), name, globals);
  }
  if (!value && !PyErr_Occurred()) value = findEntry(builtinsDict(), name, cache.words[1]);
  if (!value && !PyErr_Occurred()) raiseUndefined(name);
  return value;
}

} // namespace

void hasten::runtime::raiseNameError(PyObject* message, PyObject* name) {
  const Ref error(PyObject_CallOneArg(PyExc_NameError, message));
  if (!error) return;
  as<PyNameErrorObject>(error)->name = Py_NewRef(name);
  PyErr_SetObject(PyExc_NameError, error);
}

PyObject* hasten::runtime::lookupGlobalUncached(HastenGlobalCache* cache, PyObject* globals, PyObject* name) {
  return findGlobal(*cache, globals, name);
}

PyObject* hasten_global_fixed(PyObject** slot, PyObject* globals, PyObject* name) {
  host::holdGil();
  static Name dot(".");
  HastenGlobalCache unused{{-1, -1}};
  const Ref path(PyUnicode_Split(name, dot, -1));
  if (!path) return nullptr;
  Ref value(findGlobal(unused, globals, PyList_GET_ITEM(path.get(), 0)));
  for (Py_ssize_t i = 1; value && i < PyList_GET_SIZE(path.get()); ++i)
    value.reset(PyObject_GetAttr(value, PyList_GET_ITEM(path.get(), i)));
  if (!value) return nullptr;
  // If foreign code rebinds the name after all, the slot is stale but does not dangle.
  return publish(*slot, holdUntilExit(value) ? value.get() : value.release());
}

int32_t hasten_op_write_global(PyObject* globals, PyObject* name, PyObject* value) {
  return PyDict_SetItem(globals, name, value);
}

int32_t hasten_op_erase_global(PyObject* globals, PyObject* name) {
  if (PyDict_DelItem(globals, name) == 0) return 0;
  if (PyErr_ExceptionMatches(PyExc_KeyError)) {
    PyErr_Clear();
    raiseUndefined(name);
  }
  return -1;
}

int32_t hasten_op_setup_annotations(PyObject* globals) {
  static Name annotations("__annotations__");
  const Ref empty(PyDict_New());
  return empty && PyDict_SetDefault(globals, annotations, empty) ? 0 : -1;
}

PyObject* hasten_op_make_type_alias(PyObject* globals, PyObject* name, PyObject* function) {
  // From 3.14 on it has a parameter for the format of its result, which is the value itself by default.
  if (HASTEN_PYTHON_314 && !(as<PyFunctionObject>(function)->func_defaults = Py_BuildValue("(i)", 1)))
    return nullptr;
  const Ref parts(PyTuple_Pack(3, name, Py_None, function));
  return parts ? interpretInModule({{LOAD_CONST}, kMakeTypeAlias}, parts, globals) : nullptr;
}

PyObject* hasten_op_make_cell() { return PyCell_New(nullptr); }

void hasten_op_write_cell(PyObject* cell, PyObject* value) {
  if (kFreeThreaded)
    PyCell_Set(cell, value);
  else
    Py_XSETREF(as<PyCellObject>(cell)->ob_ref, Py_XNewRef(value));
}

bool hasten_is_module(PyObject* object, PyObject* globals) {
  // A subclass can answer for its attributes without the dict.
  return globals && PyModule_CheckExact(object) && PyModule_GetDict(object) == globals;
}

PyObject* hasten_op_import_name(int64_t level, PyObject* globals, PyObject* name, PyObject* fromList) {
  const StandIn caller;
  static Name hookName("__import__");
  const Ref hook(dictItem(builtinsDict(), hookName));
  if (!hook) return PyErr_Occurred() ? nullptr : PyErr_Format(PyExc_ImportError, "__import__ not found");
  const Frame* frame = currentFrame(PyThreadState_Get());
  PyObject* locals = frame && frame->f_locals == globals ? globals : Py_None;
  return PyObject_CallFunction(hook, "OOOOL", name, globals, locals, fromList, static_cast<long long>(level));
}

PyObject* hasten_op_import_from(PyObject* module, PyObject* name) {
  if (PyModule_CheckExact(module)) {
    if (Ref value(dictItem(PyModule_GetDict(module), name)); value && !isLazyImport(value))
      return value.release();
    if (PyErr_Occurred()) return nullptr;
  }
  PyObject* function = nullptr;
  PyObject* value = interpret(function, {{IMPORT_FROM}, {SWAP, 2}, {POP_TOP}}, {module}, name);
  Py_XDECREF(function);
  return value;
}

int32_t hasten_op_import_star(PyObject* globals, PyObject* module) {
  return Ref(interpretInModule({{LOAD_CONST}, kImportStar, kAfterImportStar, {LOAD_CONST}}, module, globals))
             ? 0
             : -1;
}
