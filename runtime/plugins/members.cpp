#include "runtime/plugins/members.h"

#include "runtime/cpython/library_members.h"

namespace hasten::plugin {
namespace {

using runtime::Ref;

PyObject* strOf(std::string_view text) { return PyUnicode_FromStringAndSize(text.data(), text.size()); }

std::string_view after(std::string_view text, size_t count) { return text.remove_prefix(count), text; }
std::string_view before(std::string_view text, size_t end) {
  return {text.data(), std::min(end, text.size())};
}
std::string_view topLevelOf(std::string_view name) { return before(name, name.find('.')); }

PyObject* importModule(std::string_view name) {
  const Ref text(strOf(name));
  return text ? PyImport_Import(text) : nullptr;
}

PyObject* attributeOf(PyObject* owner, std::string_view name) {
  const Ref text(owner ? strOf(name) : nullptr);
  return text ? PyObject_GetAttr(owner, text) : nullptr;
}

PyObject* findDotted(std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return importModule(name);
  const Ref owner(findDotted(before(name, dot)));
  PyObject* found = attributeOf(owner, after(name, dot + 1));
  if (found || !owner || !PyErr_ExceptionMatches(PyExc_AttributeError)) return found;
  PyErr_Clear();
  return importModule(name);
}

PyObject* miss(PyObject*, PyObject*, PyObject*) { return Py_NewRef(Py_NotImplemented); }

PyObject* findInGlue(std::string_view name) {
  static PyMethodDef missing = {"miss", _PyCFunction_CAST(miss), METH_VARARGS | METH_KEYWORDS, nullptr};
  static bool hasWarned;
  const size_t colon = name.find(':');
  Ref module(importModule(before(name, colon)));
  PyObject* found =
      colon == std::string_view::npos ? module.release() : attributeOf(module, after(name, colon + 1));
  if (found) return found;
  const Ref error(runtime::takeException());
  // It comes back when the program is next in a position to raise it.
  if (PyErr_GivenExceptionMatches(error, PyExc_KeyboardInterrupt))
    PyErr_SetInterrupt();
  else if (!runtime::observe(hasWarned) && runtime::publish(hasWarned, true))
    PySys_FormatStderr("hasten: warning: E1902: a plugin's glue `%s` cannot be used: %R\n", name.data(),
                       error.get());
  return PyCFunction_New(&missing, nullptr);
}

/// What is written in C bears no sure mark of its origin, and no mock is.
bool comesFrom(std::string_view library, PyObject* value) {
  PyObject* type = reinterpret_cast<PyObject*>(Py_TYPE(value));
  if (!PyFunction_Check(value) && !PyModule_Check(value) && !PyType_Check(value))
    return PyType_HasFeature(Py_TYPE(value), Py_TPFLAGS_IMMUTABLETYPE) || comesFrom(library, type);
  const Ref home(PyFunction_Check(value)
                     ? PyMapping_GetItemString(PyFunction_GET_GLOBALS(value), "__name__")
                     : attributeOf(value, PyModule_Check(value) ? "__name__" : "__module__"));
  if (!home) PyErr_Clear();
  return home && PyUnicode_Check(home.get()) && topLevelOf(library::textOf(home)) == library;
}

} // namespace

PyObject* findMember(PyObject* name) {
  const std::string_view text = library::textOf(name);
  return isGlue(text) ? findInGlue(after(text, kGluePrefix.size()))
                      : findDotted(after(text, kMemberPrefix.size()));
}

PyObject* findGenuineMember(PyObject* name) {
  Ref found(findMember(name));
  if (!found) return PyErr_Clear(), nullptr;
  return comesFrom(topLevelOf(after(library::textOf(name), kMemberPrefix.size())), found) ? found.release()
                                                                                          : nullptr;
}

PyObject* splitMember(PyObject* name) {
  const std::string_view dotted = after(library::textOf(name), kMemberPrefix.size());
  const size_t dot = dotted.rfind('.');
  return Py_BuildValue("NNO", strOf(before(dotted, dot)), strOf(after(dotted, dot + 1)), name);
}

} // namespace hasten::plugin
