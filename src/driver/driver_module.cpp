// hasten._driver: the command line, the cache and the loader. It is all that a warm run loads.
#include "driver/python.h"

#include "driver/gradients/gradient_type.h"
#include "driver/hook_functions.h"
#include "driver/host.h"
#include "driver/module_slots.h"
#include "driver/options.h"
#include "driver/vocabulary.h"
#include "runtime/services.h"
#include "support/fault.h"

#include <algorithm>
#include <span>

namespace hasten::driver {
namespace {

/// Python put the launcher's directory, or the working directory, first on the path. Nothing there may stand
/// in for a module that Hasten imports, and the program gets an entry of its own.
void dropLauncherFromPath() {
  if (py::sys("flags").attr("safe_path").isTrue()) return;
  py::forget("path_importer_cache", py::sys("path").attr("pop")(py::integer(0)).toString());
}

/// `python -m hasten` imported `runpy`, and all that it needs, after the modules that every program starts
/// with.
void forgetRunpy() {
  const py::Object modules = py::sys("modules");
  const bool needsWarnings = py::sys("warnoptions").isTrue();
  const std::vector<std::string> names = modules.toStrings();
  const auto lastOfStartup = std::ranges::find(names, "site");
  const auto runpy = std::find(lastOfStartup, names.end(), "runpy");
  if (runpy == names.end()) return;
  for (const std::string& name : std::span(lastOfStartup + 1, runpy + 1))
    if (name != "warnings" || !needsWarnings) py::forget("modules", name);
}

/// `first` goes before the words of `sys.argv`.
int runCommandLine(const std::vector<std::string>& first = {}) {
  try {
    // Importing the package put the hook in. A program gets it only by importing the package itself.
    py::import("hasten").attr("uninstall")();
    dropLauncherFromPath();
    forgetRunpy();
    std::vector<std::string> words = py::sys("argv").toStrings();
    words.erase(words.begin());
    words.insert(words.begin(), first.begin(), first.end());
    const std::optional<Options> options = parseCommandLine(words);
    return options ? options->command(*options) : 0;
  } catch (const Failure& failure) {
    printError(failure.what(), failure.help);
    return failure.status;
  } catch (const InternalFault& fault) {
    printError(std::string("internal fault: ") + fault.what(),
               "this is a bug in Hasten, not in your program");
    return kExitInternalFault;
  } catch (const std::exception& error) {
    printError(error.what());
    return kExitCannotRun;
  }
}

PyObject* runMain(PyObject*, PyObject*) { Py_Exit(runCommandLine()); }

PyObject* enterPrebuilt(PyObject*, PyObject* manifest) {
  PyObject* path = nullptr;
  if (!PyUnicode_FSConverter(manifest, static_cast<void*>(&path))) return nullptr;
  const std::string file = py::Object::own(path).toString();
  Py_Exit(runCommandLine({"run", "--prebuilt", file, "--"}));
}

int initialize(PyObject* module) {
  if (addHookFunctions(module) < 0 || addVocabularyModules(module) < 0) return -1;
  return PyModule_AddStringConstant(module, "__version__", std::string(version()).c_str());
}

PyMethodDef methods[] = {
    {.ml_name = "main", .ml_meth = runMain, .ml_flags = METH_NOARGS},
    {.ml_name = "run_prebuilt", .ml_meth = enterPrebuilt, .ml_flags = METH_O},
    {.ml_name = "make_ufunc", .ml_meth = services::makeUfunc, .ml_flags = METH_VARARGS},
    {.ml_name = "swap_bytes", .ml_meth = services::swapBytes, .ml_flags = METH_VARARGS},
    {.ml_name = "make_gradient", .ml_meth = gradients::makeGradient, .ml_flags = METH_VARARGS},
    {.ml_name = "gradient_form", .ml_meth = gradients::formOfValue, .ml_flags = METH_O},
    {}};
auto slots = moduleSlots(initialize);
PyModuleDef definition{.m_base = PyModuleDef_HEAD_INIT,
                       .m_name = "hasten._driver",
                       .m_methods = methods,
                       .m_slots = slots.data()};

} // namespace
} // namespace hasten::driver

PyMODINIT_FUNC PyInit__driver() { return PyModuleDef_Init(&hasten::driver::definition); }
