#include "runtime/cpython/bindings.h"

#include "runtime/cpython/program.h"

namespace hasten::runtime {
namespace {

enum BindingField { kModule, kName, kHome, kExpected, kGenuine };

PyObject*& fieldOf(PyObject* row, BindingField field) { return as<PyTupleObject>(row)->ob_item[field]; }

/// It is looked for only now, since the library may never get to import its module.
bool isGenuine(PyObject* row, PyObject* value) {
  if (fieldOf(row, kGenuine) == Py_None) {
    if (PyObject* genuine = findGenuineBuiltin(fieldOf(row, kExpected)))
      Py_SETREF(fieldOf(row, kGenuine), genuine);
    else
      return PyErr_Clear(), false;
  }
  return value == fieldOf(row, kGenuine);
}

bool holds(PyObject* row) {
  PyObject* globals = program.globals[intItem(row, kModule)];
  if (!globals) return true;
  const Ref value([&] {
    // It waits for a change that the watch has already counted.
    const ObjectLock lock(globals);
    return Py_XNewRef(PyDict_GetItem(globals, fieldOf(row, kName)));
  }());
  if (!value) return true;
  PyObject* expected = fieldOf(row, kExpected);
  if (PyUnicode_Check(expected)) return isGenuine(row, value);
  if (fieldOf(row, kHome) == Py_None) return false;
  PyObject* home = program.globals[intItem(row, kHome)];
  return expected == Py_None ? hasten_is_module(value, home) : hasten_is_function(value, expected, home);
}

bool translate(PyObject*& slot, PyObject* translator) {
  if (!slot || !PyCode_Check(slot)) return true;
  PyObject* live = PyObject_CallOneArg(translator, slot);
  if (live) Py_SETREF(slot, live);
  return live;
}

} // namespace

void watchBindings(int64_t module, DictWatch& watch) {
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(program.bindings); ++i)
    if (PyObject* row = PyTuple_GET_ITEM(program.bindings, i); intItem(row, kModule) == module)
      watch.add(program.globals[module], fieldOf(row, kName));
}

bool bindingsHold() {
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(program.bindings); ++i)
    if (!holds(PyTuple_GET_ITEM(program.bindings, i))) return false;
  return true;
}

PyObject* adoptModule(PyObject*, PyObject* arguments) {
  Py_ssize_t module = 0;
  PyObject *globals = nullptr, *translator = nullptr;
  if (!PyArg_ParseTuple(arguments, "nO!O:adopt", &module, &PyDict_Type, &globals, &translator))
    return nullptr;
  if (module < 0 || module >= PyTuple_GET_SIZE(program.modules) || program.globals[module])
    return PyErr_Format(PyExc_ValueError, "module %zd cannot be adopted", module);
  for (int64_t i = 0; i < program.constantCount; ++i)
    if (!translate(hasten_constants[i], translator)) return nullptr;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(program.bindings); ++i)
    if (!translate(fieldOf(PyTuple_GET_ITEM(program.bindings, i), kExpected), translator)) return nullptr;
  recordGlobals(module, globals);
  return Py_NewRef(Py_None);
}

} // namespace hasten::runtime
