// hasten._driver: the command line, the cache and the loader. It is all that a warm run loads.
#include "driver/python.h"

#include "driver/host.h"
#include "driver/options.h"
#include "support/fault.h"

namespace hasten::driver {
namespace {

/// Python put the launcher's directory, or the working directory, first on the path. Nothing there may stand
/// in for a module that Hasten imports, and the program gets an entry of its own.
void dropLauncherFromPath() {
  if (py::sys("flags").attr("safe_path").isTrue()) return;
  const py::Object entry = py::sys("path").attr("pop")(py::integer(0));
  py::sys("path_importer_cache").attr("pop")(entry, py::none());
}

int runCommandLine() {
  try {
    dropLauncherFromPath();
    std::vector<std::string> words = py::sys("argv").toStrings();
    words.erase(words.begin());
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

PyObject* enter(PyObject*, PyObject*) { Py_Exit(runCommandLine()); }

int initialize(PyObject* module) {
  return PyModule_AddStringConstant(module, "__version__", std::string(version()).c_str());
}

PyMethodDef methods[] = {{.ml_name = "main", .ml_meth = enter, .ml_flags = METH_NOARGS}, {}};
PyModuleDef_Slot slots[] = {{Py_mod_exec, reinterpret_cast<void*>(initialize)}, {}};
PyModuleDef definition{
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "hasten._driver", .m_methods = methods, .m_slots = slots};

} // namespace
} // namespace hasten::driver

PyMODINIT_FUNC PyInit__driver() { return PyModuleDef_Init(&hasten::driver::definition); }
