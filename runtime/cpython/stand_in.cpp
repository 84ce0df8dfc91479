#include "runtime/cpython/stand_in.h"

#include "runtime/cpython/bytecode.h"

namespace hasten::runtime {
namespace {

/// It has no globals, since it would keep them from being finalized.
PyObject* makeOwner(PyObject* site, PyObject* globals, bool isModuleBody) {
  static Name moduleName("__name__");
  PyObject* body = PyTuple_GET_ITEM(PyTuple_GET_ITEM(program.modules, intItem(site, kSiteModule)), 2);
  // `compile` inherits its caller's `__future__` imports.
  const int futures = PyCode_Check(body) ? as<PyCodeObject>(body)->co_flags & PyCF_MASK : 0;
  const Ref code(makeSiteCode(site, futures | (isModuleBody ? 0 : CO_OPTIMIZED | CO_NEWLOCALS)));
  const Ref noGlobals(code ? PyDict_New() : nullptr);
  PyObject* function = noGlobals ? PyFunction_New(code, noGlobals) : nullptr;
  if (function) Py_XSETREF(as<PyFunctionObject>(function)->func_module, dictItem(globals, moduleName));
  return function;
}

} // namespace

Spare* makeSpare(int64_t index) {
  PyObject* site = PyTuple_GET_ITEM(program.sites, index);
  PyObject* globals = program.globals[intItem(site, kSiteModule)];
  if (!globals) return nullptr;
  const bool isModuleBody =
      PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(site, kSiteName), "<module>") == 0;
  PyObject* owner = makeOwner(site, globals, isModuleBody);
  auto* spare = owner ? static_cast<Spare*>(PyMem_RawCalloc(1, sizeof(Spare))) : nullptr;
  if (!spare) {
    // With no memory for it, the callee sees the prologue's frame.
    Py_XDECREF(owner);
    PyErr_Clear();
    return nullptr;
  }
  spare->list = &worker().spares[index];
  startFrame(spare->frame, as<PyFunctionObject>(owner));
  spare->frame.f_globals = globals;
  spare->frame.f_locals = isModuleBody ? globals : nullptr;
  return spare;
}

} // namespace hasten::runtime
