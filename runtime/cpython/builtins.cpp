#include "runtime/cpython/builtins.h"

#include "runtime/cpython/bindings.h"
#include "runtime/cpython/library_members.h"
#include "runtime/cpython/program.h"
#include "runtime/numpy/api.h"
#include "runtime/plugins/members.h"
#include "runtime/vocabulary.h"

namespace hasten::runtime {
namespace {

/// A dotted name, split at its last dot, with its module imported.
struct Path {
  explicit Path(PyObject* dottedName) {
    const Py_ssize_t length = PyUnicode_GET_LENGTH(dottedName);
    const Py_ssize_t dot = PyUnicode_FindChar(dottedName, '.', 0, length, -1);
    if (dot >= 0) {
      member.reset(PyUnicode_Substring(dottedName, dot + 1, length));
      if (!member) return;
    }
    moduleName.reset(PyUnicode_Substring(dottedName, 0, dot >= 0 ? dot : length));
    if (!moduleName) return;
    module.reset(PyImport_Import(moduleName));
    if (!module && PyErr_ExceptionMatches(PyExc_ImportError)) PyErr_Clear();
    if (module && !(PyModule_CheckExact(module.get()) && (isInPython() || PyModule_GetDef(module))))
      module.reset(nullptr);
  }

  bool isInPython() const { return library::isModule(library::textOf(moduleName)); }

  Ref moduleName;
  /// Null unless it is written in C, or is one of library::kModules.
  Ref module;
  /// Null when the name is that of the module.
  Ref member;
};

/// Where the name of a class method starts, as in "builtins.dict.fromkeys". Otherwise 0.
Py_ssize_t startOfClassMethod(PyObject* dottedName) {
  const std::string_view name = library::textOf(dottedName);
  return name.find('.') == name.rfind('.') ? 0 : static_cast<Py_ssize_t>(name.rfind('.')) + 1;
}

/// From 3.15 on, `math` has some of its functions from `math.integer`.
bool isHomeOf(PyObject* module, PyObject* owner) {
  const PyModuleDef* home = owner && PyModule_Check(owner) ? PyModule_GetDef(owner) : nullptr;
  return owner == module || (home && library::isPartOf(home->m_name, PyModule_GetDef(module)->m_name));
}

bool isGenuineMember(PyObject* module, PyObject* name, PyObject* value) {
  const bool inBuiltins = PyModule_GetDict(module) == PyThreadState_Get()->interp->builtins;
  if (PyObject* original = inBuiltins ? originalBuiltin(name) : nullptr) return value == original;
  // `open` joins the builtins late, from another module.
  if (PyCFunction_Check(value))
    return PyUnicode_CompareWithASCIIString(name, as<PyCFunctionObject>(value)->m_ml->ml_name) == 0 &&
           (inBuiltins || isHomeOf(module, PyCFunction_GET_SELF(value)));
  if (PyType_Check(value))
    return PyType_HasFeature(as<PyTypeObject>(value), Py_TPFLAGS_IMMUTABLETYPE) &&
           PyUnicode_CompareWithASCIIString(name, _PyType_Name(as<PyTypeObject>(value))) == 0;
  // A number such as math.pi bears no mark of its origin.
  return PyFloat_CheckExact(value) || PyLong_CheckExact(value);
}

PyObject* findInVocabulary(PyObject* dottedName) {
  const Ref module(PyImport_ImportModule("hasten.vocabulary"));
  Ref found(module ? PyObject_CallMethod(module, "bound", "Oi", dottedName, vocabulary::kVersion) : nullptr);
  if (!found && PyErr_ExceptionMatches(PyExc_ImportError)) PyErr_Clear();
  return found.get() == Py_None ? nullptr : found.release();
}

} // namespace

PyObject* originalBuiltin(PyObject* name) {
  return PyDict_GetItem(PyThreadState_Get()->interp->builtins_copy, name);
}

PyObject* findGenuineBuiltin(PyObject* dottedName) {
  if (vocabulary::owns(library::textOf(dottedName))) return findInVocabulary(dottedName);
  if (numpy::owns(library::textOf(dottedName))) return numpy::findGenuineMember(dottedName);
  if (plugin::isMember(library::textOf(dottedName))) return plugin::findGenuineMember(dottedName);
  if (const Py_ssize_t start = startOfClassMethod(dottedName)) {
    const Ref className(PyUnicode_Substring(dottedName, 0, start - 1));
    const Ref owner(className ? findGenuineBuiltin(className) : nullptr);
    return owner ? PyObject_GetAttrString(owner, library::textOf(dottedName).data() + start) : nullptr;
  }
  Path path(dottedName);
  if (!path.module || !path.member) return path.module.release();
  if (path.isInPython())
    return Py_XNewRef(library::genuineMember(PyModule_GetDict(path.module), library::textOf(path.moduleName),
                                             library::textOf(path.member).data()));
  PyObject* value = PyDict_GetItemWithError(PyModule_GetDict(path.module), path.member);
  return value && isGenuineMember(path.module, path.member, value) ? Py_NewRef(value) : nullptr;
}

bool Assumptions::add(PyObject* dottedName, PyObject* genuine) {
  if (numpy::owns(library::textOf(dottedName)))
    return (waiting_ || (waiting_ = PyList_New(0))) && PyList_Append(waiting_, dottedName) == 0;
  if (plugin::isMember(library::textOf(dottedName))) {
    const Ref parts(plugin::splitMember(dottedName));
    return parts && (waitingMembers_ || (waitingMembers_ = PyList_New(0))) &&
           PyList_Append(waitingMembers_, parts) == 0;
  }
  // Its class cannot change, and has an assumption of its own.
  if (startOfClassMethod(dottedName) || vocabulary::owns(library::textOf(dottedName))) return true;
  const Path path(dottedName);
  // A module is bound to no name of its own: native code tests what an import gives.
  if (!path.module || !path.member) return !PyErr_Occurred();
  return bind(path.module, path.member, genuine);
}

bool Assumptions::bind(PyObject* module, PyObject* member, PyObject* genuine) {
  if (!bindings_ && !(bindings_ = PyList_New(0))) return false;
  PyObject* dict = PyModule_GetDict(module);
  const Ref binding(PyTuple_Pack(3, dict, member, genuine));
  if (!binding || PyList_Append(bindings_, binding) < 0) return false;
  watch_.add(dict, member);
  return true;
}

bool Assumptions::bindNumpy() {
  static constinit Name numpyName("numpy");
  if (!PyDict_GetItem(PyImport_GetModuleDict(), numpyName)) return true;
  PyObject* names = observe(waiting_);
  for (Py_ssize_t i = 0; names && i < PyList_GET_SIZE(names); ++i) {
    PyObject* name = PyList_GET_ITEM(names, i);
    const Ref parts(PyObject_CallMethod(name, "rpartition", "s", "."));
    const Ref genuine(parts ? numpy::findGenuineMember(name) : nullptr);
    const Ref module(genuine ? numpy::findGenuineMember(PyTuple_GET_ITEM(parts.get(), 0)) : nullptr);
    if (!module || !PyModule_Check(module.get()) || !bind(module, PyTuple_GET_ITEM(parts.get(), 2), genuine))
      return PyErr_Clear(), false;
  }
  publish<PyObject*>(waiting_, nullptr);
  return true;
}

bool Assumptions::bindMembers() {
  PyObject* rows = observe(waitingMembers_);
  bool areAllBound = true;
  for (Py_ssize_t i = 0; rows && i < PyList_GET_SIZE(rows); ++i) {
    PyObject* row = PyList_GET_ITEM(rows, i);
    if (row == Py_None) continue;
    PyObject* module = PyDict_GetItem(PyImport_GetModuleDict(), PyTuple_GET_ITEM(row, 0));
    if (!module || !PyModule_Check(module) ||
        !PyDict_GetItem(PyModule_GetDict(module), PyTuple_GET_ITEM(row, 1))) {
      areAllBound = false;
      continue;
    }
    const Ref genuine(plugin::findGenuineMember(PyTuple_GET_ITEM(row, 2)));
    if (!genuine || !bind(module, PyTuple_GET_ITEM(row, 1), genuine)) return PyErr_Clear(), false;
    // The row is not released, since another thread may be reading it.
    PyList_SET_ITEM(rows, i, Py_NewRef(Py_None));
  }
  if (areAllBound) publish<PyObject*>(waitingMembers_, nullptr);
  return true;
}

void Assumptions::addModule(int64_t module) {
  watchBindings(module, watch_);
  watch_.advance();
}

bool Assumptions::recheck(uint64_t version) {
  bool hold = !program.bindings || bindingsHold();
  for (Py_ssize_t i = 0; hold && bindings_ && i < PyList_GET_SIZE(bindings_); ++i) {
    PyObject* const* binding = as<PyTupleObject>(PyList_GET_ITEM(bindings_, i))->ob_item;
    // It waits for a change that `version` already counts.
    const ObjectLock lock(binding[0]);
    hold = PyDict_GetItem(binding[0], binding[1]) == binding[2];
  }
  publish(verdict_, version << 1 | uint64_t{hold});
  return hold;
}

} // namespace hasten::runtime
