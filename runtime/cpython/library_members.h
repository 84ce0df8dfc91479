// The standard library's modules that are written in Python, and how to tell their genuine members.
// The compiler and the loader both include it, so that they agree.
#pragma once

#include <Python.h>

#include <cstring>
#include <string_view>

namespace hasten::library {

constexpr std::string_view kModules[] = {"abc",         "argparse", "bisect",    "collections", "copy",
                                         "dataclasses", "enum",     "functools", "heapq",       "json",
                                         "operator",    "re",       "random",    "string",      "typing"};

inline bool isModule(std::string_view name) {
  for (const std::string_view module : kModules)
    if (module == name) return true;
  return false;
}

/// Empty unless it is a str.
inline std::string_view textOf(PyObject* text) {
  const char* bytes = text && PyUnicode_Check(text) ? PyUnicode_AsUTF8(text) : nullptr;
  return bytes ? bytes : "";
}

/// True for `module` itself, a submodule of it, and the C module that speeds it up.
inline bool isPartOf(std::string_view part, std::string_view module) {
  if (part.starts_with('_')) part.remove_prefix(1);
  return part.starts_with(module) && (part.size() == module.size() || part[module.size()] == '.');
}

/// Looks at what `functools.wraps` cannot copy.
inline bool isFunctionOf(PyObject* function, std::string_view module, std::string_view name) {
  return PyFunction_Check(function) &&
         textOf(reinterpret_cast<PyCodeObject*>(PyFunction_GET_CODE(function))->co_name) == name &&
         isPartOf(textOf(PyDict_GetItemString(PyFunction_GET_GLOBALS(function), "__name__")), module);
}

inline bool isClassOf(PyTypeObject* type, std::string_view module, std::string_view name) {
  const char* dot = std::strrchr(type->tp_name, '.');
  if (dot) return dot + 1 == name && isPartOf(type->tp_name, module);
  return type->tp_name == name && PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) &&
         isPartOf(textOf(PyDict_GetItemString(type->tp_dict, "__module__")), module);
}

/// The member, borrowed, if it is a public function, class or constant of `string` that the module made.
inline PyObject* genuineMember(PyObject* members, std::string_view module, const char* member) {
  const std::string_view name = member;
  PyObject* value = name.starts_with('_') ? nullptr : PyDict_GetItemString(members, member);
  if (!value) return nullptr;
  // The functions of `random` are the methods of a hidden generator.
  PyObject* generator = module == "random" ? PyDict_GetItemString(members, "_inst") : nullptr;
  bool isGenuine = false;
  if (PyCFunction_Check(value)) {
    std::string_view defined = reinterpret_cast<PyCFunctionObject*>(value)->m_ml->ml_name;
    if (module == "bisect" && name.size() == 6 && defined.ends_with("_right")) defined.remove_suffix(6);
    PyObject* owner = PyCFunction_GET_SELF(value);
    const PyModuleDef* home = owner && PyModule_Check(owner) ? PyModule_GetDef(owner) : nullptr;
    isGenuine = defined == name && (home ? isPartOf(home->m_name, module) : owner && owner == generator);
  } else if (PyMethod_Check(value)) {
    isGenuine =
        PyMethod_GET_SELF(value) == generator && isFunctionOf(PyMethod_GET_FUNCTION(value), module, name);
  } else if (PyType_Check(value)) {
    isGenuine = isClassOf(reinterpret_cast<PyTypeObject*>(value), module, name);
  } else {
    isGenuine = isFunctionOf(value, module, name) || (module == "string" && PyUnicode_CheckExact(value));
  }
  return isGenuine ? value : nullptr;
}

} // namespace hasten::library
