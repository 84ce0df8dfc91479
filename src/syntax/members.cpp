// What is known of the members of modules: which an `import *` brings, and which builtins stay put.
#include "syntax/exposure.h"

#include "runtime/cpython/library_members.h"
#include "syntax/libraries.h"
#include "syntax/vocabulary.h"

#include <algorithm>
#include <span>

namespace hasten::syntax {
namespace {

using NameList = std::vector<std::string>;

/// Importing one of these into the compiler has no effect that a program could see.
constexpr std::string_view kCModules[] = {
    "builtins", "sys",        "math",         "cmath",     "time",    "itertools", "array",   "_bisect",
    "_heapq",   "_functools", "_collections", "_operator", "_random", "_struct",   "_string", "unicodedata"};
/// The same goes for these, whose public names are the same in every process.
constexpr std::string_view kStarModules[] = {"math",   "cmath",       "time",       "itertools",   "array",
                                             "bisect", "collections", "copy",       "dataclasses", "decimal",
                                             "enum",   "fractions",   "functools",  "heapq",       "operator",
                                             "random", "re",          "statistics", "string",      "typing"};

/// The module, or null unless it is among `known`, nothing shadows it and nothing passes it around.
Object stableModule(const Project& project, const Exposures& exposures, const std::string& name,
                    std::span<const std::string_view> known) {
  if (exposures.everything || exposures.leaked.contains(name) || std::ranges::count(known, name) == 0)
    return {};
  if (!isBuiltIn(name) && (exposures.redirectsImports || project.mayShadow(name))) return {};
  return Object::attempt(PyImport_ImportModule(name.c_str()));
}

bool isImportedAtTopLevel(const Project& project, const std::string& name) {
  return std::ranges::any_of(project.modules, [&](const ProjectModule& module) {
    return std::ranges::any_of(module.file->scopes->imports, [&](ScopedNode import) {
      if (import.scope->parent) return false;
      if (import.node.is(Kind::ImportFrom)) return module.sourceOf(import.node) == name;
      return std::ranges::any_of(import.node.list("names"),
                                 [&](Node alias) { return alias.name("name") == name; });
    });
  });
}

/// The same for a module written in Python. The loader imports it before the program starts, and its
/// functions look up each other and the builtins, so the project has to leave all of that alone.
Object stableLibrary(const Project& project, const Exposures& exposures, const std::string& name) {
  if (exposures.everything || exposures.redirectsImports || exposures.rebound.contains("builtins")) return {};
  if (isSlowToImport(name) && !isImportedAtTopLevel(project, name)) return {};
  for (const std::string& part : modulesBehind(name))
    if (exposures.patched.contains(part) || exposures.leaked.contains(part) || project.mayShadow(part))
      return {};
  return Object::attempt(PyImport_ImportModule(name.c_str()));
}

bool hasFixedClassMethod(const Object& owner, const std::string& name) {
  if (!PyType_Check(owner.get()) || name.starts_with('_')) return false;
  const Object found = Object::attempt(PyMapping_GetItemString(owner["__dict__"].get(), name.c_str()));
  return found && Py_IS_TYPE(found.get(), &PyClassMethodDescr_Type) &&
         PyType_HasFeature(reinterpret_cast<PyTypeObject*>(owner.get()), Py_TPFLAGS_IMMUTABLETYPE);
}

bool canImport(const Project& project, const ProjectModule& from, const ProjectModule& to,
               std::set<const ProjectModule*>& seen) {
  return std::ranges::any_of(from.imports, [&](const std::string& name) {
    const ProjectModule* next = project.found(name).module;
    return next == &to || (next && seen.insert(next).second && canImport(project, *next, to, seen));
  });
}

void addTargetNames(Node target, NameList& names) {
  if (target.is(Kind::Name)) names.push_back(target.name("id"));
  if (!target.is(Kind::Tuple, Kind::List, Kind::Starred)) return;
  for (Node part : target.children()) addTargetNames(part, names);
}

/// The names that a module's top-level statements are sure to bind, in order and with repeats.
NameList certainNames(const SourceFile& file) {
  NameList names;
  for (Node statement : file.root().list("body")) {
    if (statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef))
      names.push_back(statement.name("name"));
    if (statement.is(Kind::AnnAssign) && statement["value"]) addTargetNames(statement["target"], names);
    if (statement.is(Kind::Assign))
      for (Node target : statement.list("targets")) addTargetNames(target, names);
    if (statement.is(Kind::Import, Kind::ImportFrom))
      for (Node alias : statement.list("names")) names.push_back(nameBoundBy(alias));
  }
  return names;
}

bool isStarImport(Node statement) { return statement.list("names")[0].name("name") == "*"; }

std::optional<NameList> exportsOf(const Project& project, const Exposures& exposures,
                                  const ProjectModule& source, const ProjectModule& importer) {
  const Scopes& scopes = *source.file->scopes;
  std::set<const ProjectModule*> seen;
  // In a cycle the importer may see the module half run.
  if (exposures.redirectsImports || exposures.dynamic.contains(&source) ||
      exposures.rebound.contains(source.name) || canImport(project, source, importer, seen))
    return std::nullopt;
  if (std::ranges::any_of(scopes.imports, [](ScopedNode import) { return isStarImport(import.node); }))
    return std::nullopt;

  NameList certain = certainNames(*source.file);
  auto isCertain = [&](const std::string& name) {
    return std::ranges::count(certain, name) != 0 && !scopes.deletedGlobals.contains(name);
  };
  if (scopes.globalLines.contains("__all__")) {
    std::optional<NameList> declared = declaredExports(*source.file);
    return declared && std::ranges::all_of(*declared, isCertain) ? declared : std::nullopt;
  }
  for (const auto& [name, line] : scopes.globalLines)
    if (!name.starts_with('_') && !isCertain(name)) return std::nullopt;
  NameList names;
  for (const std::string& name : certain)
    if (!name.starts_with('_') && std::ranges::count(names, name) == 0) names.push_back(name);
  return names;
}

std::optional<NameList> exportsOf(const Project& project, const Exposures& exposures,
                                  const std::string& source, const ProjectModule& importer) {
  if (const ProjectModule* own = project.found(source).module)
    return exportsOf(project, exposures, *own, importer);
  if (vocabulary::isModule(source) && isStableVocabulary(project, exposures, source))
    return vocabularyNames();
  Object module = stableModule(project, exposures, source, kStarModules);
  if (!module || isRebound(exposures, source, "__all__")) return std::nullopt;
  if (PyObject_HasAttrString(module.get(), "__all__")) return module["__all__"].texts();
  if (exposures.rebound.contains(source)) return std::nullopt;
  NameList names = module["__dict__"].texts();
  std::erase_if(names, [](const std::string& name) { return name.starts_with('_'); });
  return names;
}

} // namespace

bool isRebound(const Exposures& exposures, std::string_view module, const std::string& member) {
  auto names = exposures.rebound.find(module);
  return names != exposures.rebound.end() && names->second.contains(member);
}

void expandStarImports(const Project& project, Exposures& exposures) {
  for (const ProjectModule& module : project.modules) {
    for (auto [scope, statement] : module.file->scopes->imports) {
      if (!isStarImport(statement)) continue;
      std::string source = module.sourceOf(statement);
      if (std::optional<NameList> names = exportsOf(project, exposures, source, module)) {
        exposures.starImports[statement] = std::move(*names);
        continue;
      }
      Culprit culprit{"from " + source + " import *", &module, statement.span()};
      exposures.dynamic.try_emplace(&module, culprit);
      // The import reads that module's whole dict.
      if (const ProjectModule* own = project.found(source).module; own && !project.isLibrary())
        exposures.dynamic.try_emplace(own, culprit);
    }
  }
}

bool mayBeBuiltin(const Exposures& exposures, std::string_view name) {
  const std::string text(name);
  // The interactive prompt and `gettext.install` bind these.
  constexpr std::string_view kInstalled[] = {"_", "gettext", "ngettext", "pgettext", "npgettext"};
  return std::ranges::count(kInstalled, name) != 0 || exposures.everything ||
         exposures.leaked.contains("builtins") || isRebound(exposures, "builtins", text) ||
         PyDict_GetItemString(PyEval_GetBuiltins(), text.c_str());
}

bool isStableBuiltin(const Project& project, const Exposures& exposures, std::string_view name) {
  if (vocabulary::owns(name)) return isStableVocabulary(project, exposures, name);
  std::string owner = topLevelOf(name);
  const bool isInPython = library::isModule(owner);
  Object module = isInPython ? stableLibrary(project, exposures, owner)
                             : stableModule(project, exposures, owner, kCModules);
  if (!module || owner == name) return static_cast<bool>(module);
  std::string member(name.substr(owner.size() + 1));
  if (const size_t dot = member.find('.'); dot != std::string::npos)
    return isStableBuiltin(project, exposures, name.substr(0, owner.size() + 1 + dot)) &&
           hasFixedClassMethod(module[member.substr(0, dot).c_str()], member.substr(dot + 1));
  if (isInPython)
    return library::genuineMember(PyModule_GetDict(module.get()), owner, member.c_str()) != nullptr;
  // Libraries replace the hooks of `sys` as a matter of course.
  if (isRebound(exposures, owner, member) || member.ends_with("hook") || member == "__loader__") return false;
  PyObject* value = PyDict_GetItemString(PyModule_GetDict(module.get()), member.c_str());
  if (!value) return false;
  // The loader knows a member by its own name, and would refuse the whole artifact for an alias.
  if (owner != "builtins" && (PyCFunction_Check(value) || PyType_Check(value)) &&
      Object::borrow(value)["__name__"].text() != member)
    return false;
  if (PyCFunction_Check(value)) return true;
  if (PyType_Check(value))
    return PyType_HasFeature(reinterpret_cast<PyTypeObject*>(value), Py_TPFLAGS_IMMUTABLETYPE);
  if (owner == "math" || owner == "cmath") return PyFloat_Check(value) || PyComplex_Check(value);
  return name == "sys.maxsize" || name == "sys.maxunicode";
}

} // namespace hasten::syntax
