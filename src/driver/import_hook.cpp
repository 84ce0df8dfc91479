// Finding a module stays entirely Python's work, so its spec, its loader, `sys.meta_path`, `__pycache__` and
// compile-time warnings are the ordinary ones. We only override `SourceFileLoader.get_code`, to swap its
// answer for the compiled code of the same file, once. The override adds no frame to tracebacks, and it
// takes itself out when every module has been served.
#include "driver/import_hook.h"

#include "driver/child_processes.h"

#include <algorithm>

namespace hasten::driver {
namespace {

struct Hook {
  LoadedProgram waiting;
  /// Null once it has been handed over.
  py::Object bequest;
  py::Object loaderClass;
  py::Object ordinaryGetCode;
  py::Object override;
};

// Never destroyed: static destructors run after the interpreter has gone.
Hook* hook = nullptr;
LoadedProgram* remembered = nullptr;

bool isCalledByRunpy() {
  PyObject* runpy = py::importedModule("runpy");
  return runpy && PyModule_Check(runpy) && PyModule_GetDict(runpy) == PyEval_GetGlobals();
}

/// False when someone only wants to look at the code, or to run it in a namespace of their own.
bool isImporting(const py::Object& loader, const std::string& name) {
  PyObject* module = py::importedModule(name.c_str());
  // Asking a lazy module for an attribute would load it.
  PyObject* spec =
      module && PyModule_Check(module) ? PyDict_GetItemString(PyModule_GetDict(module), "__spec__") : nullptr;
  return spec && py::Object::borrow(spec).attr("loader").get() == loader.get();
}

std::optional<CompiledModule> takeWaiting(const std::string& name, const std::string& file, bool forMain) {
  LoadedProgram& waiting = hook->waiting;
  if (forMain)
    return waiting.main && waiting.main->source.path == file ? std::exchange(waiting.main, std::nullopt)
                                                             : std::nullopt;
  const auto found = std::ranges::find_if(waiting.imports, [&](const CompiledModule& module) {
    return module.name == name && module.source.path == file;
  });
  if (found == waiting.imports.end()) return std::nullopt;
  CompiledModule module = std::move(*found);
  waiting.imports.erase(found);
  return module;
}

std::optional<CompiledModule> takeModuleFor(const py::Object& loader) {
  // A subclass may well transform the source.
  if (!Py_IS_TYPE(loader.get(), reinterpret_cast<PyTypeObject*>(hook->loaderClass.get())))
    return std::nullopt;
  const std::string name = loader.attr("name").toString();
  const bool importing = isImporting(loader, name);
  if (!importing && !isCalledByRunpy()) return std::nullopt;
  return takeCompiledModule(name, loader.attr("path").toString(), importing);
}

void uninstallIfDone() {
  if (hook->waiting.main || !hook->waiting.imports.empty() || hook->bequest.get()) return;
  // The program may have put in an override of its own since.
  if (hook->loaderClass.attr("get_code").get() == hook->override.get())
    hook->loaderClass.setAttr("get_code", {});
}

/// `multiprocessing` imports this module just after it has made its `current_process()`.
void bequeathIfDue(const py::Object& loader) {
  if (!hook->bequest.get() || loader.attr("name").toString() != "multiprocessing.reduction") return;
  const py::Object bequest = std::exchange(hook->bequest, {});
  uninstallIfDone();
  bequeath(bequest);
}

PyObject* getCode(PyObject*, PyObject* arguments, PyObject* keywords) {
  PyObject* ordinary = PyObject_Call(hook->ordinaryGetCode.get(), arguments, keywords);
  if (!ordinary) return nullptr;
  py::Object code = py::Object::own(ordinary);
  try {
    if (const std::optional<CompiledModule> module = takeModuleFor(py::Object::borrow(arguments)[0]))
      code = module->code;
    bequeathIfDue(py::Object::borrow(arguments)[0]);
  } catch (const py::Raised&) {
    return nullptr;
  } catch (const py::Error&) {
    // A loader or module this unusual is none of ours.
    return code.release();
  }
  return code.release();
}

PyMethodDef getCodeDefinition{.ml_name = "get_code",
                              .ml_meth = reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(getCode)),
                              .ml_flags = METH_VARARGS | METH_KEYWORDS};

} // namespace

void serveCompiledModules(LoadedProgram program, const py::Object& bequest) {
  if (!program.main && program.imports.empty() && !bequest.get()) return;
  const py::Object loaderClass = py::import("_frozen_importlib_external").attr("SourceFileLoader");
  hook = new Hook{.waiting = std::move(program),
                  .bequest = bequest,
                  .loaderClass = loaderClass,
                  .ordinaryGetCode = loaderClass.attr("get_code"),
                  .override = py::Object::own(PyCFunction_New(&getCodeDefinition, nullptr))};
  loaderClass.setAttr("get_code", py::Object::own(PyInstanceMethod_New(hook->override.get())));
}

std::optional<CompiledModule> takeCompiledModule(const std::string& name, const std::string& file,
                                                 bool isImporting) {
  std::optional<CompiledModule> module = hook ? takeWaiting(name, file, !isImporting) : std::nullopt;
  if (!module) return std::nullopt;
  uninstallIfDone();
  // The program may have rewritten the file before importing it.
  return module->source.isCurrent() ? module : std::nullopt;
}

void rememberCompiledCode(const LoadedProgram& program) {
  remembered = new LoadedProgram(program);
  if (program.main) remembered->imports.push_back(*program.main);
}

py::Object compiledCodeOf(const std::string& file) {
  if (remembered)
    for (const CompiledModule& module : remembered->imports)
      if (module.source.path == file && module.source.isCurrent()) return module.code;
  return {};
}

} // namespace hasten::driver
