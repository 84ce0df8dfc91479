#include "driver/launch.h"

#include "driver/host.h"
#include "driver/import_hook.h"
#include "driver/stats.h"

#include <cstring>

#if PY_VERSION_HEX >= 0x030D0000
// Exported, but declared only in a private header.
extern "C" PyAPI_FUNC(const PyConfig*) _Py_GetConfig();
#endif

namespace hasten::driver {
namespace {

void setArguments(const Options& options) {
  std::vector<std::string> original = pythonCommand();
  std::vector<std::string> arguments = options.arguments;
  arguments.insert(arguments.begin(), options.module ? "-m" : options.target);
  original.push_back(arguments.front());
  if (options.module) original.push_back(*options.module);
  original.insert(original.end(), options.arguments.begin(), options.arguments.end());
  py::check(PySys_SetObject("argv", py::list(arguments).get()));
  py::check(PySys_SetObject("orig_argv", py::list(original).get()));
}

/// Returns the new namespace, borrowed: a reference of ours would keep its objects from being finalized.
/// The launcher's frames hold the old one, which is why it cannot be cleared and reused.
PyObject* replaceMainModule() {
  const py::Object module = py::Object::own(PyModule_New("__main__"));
  module.setAttr("__loader__", py::import("_frozen_importlib").attr("BuiltinImporter"));
#if PY_VERSION_HEX < 0x030E0000
  module.setAttr("__annotations__", py::Object::own(PyDict_New()));
#endif
  module.setAttr("__builtins__", py::import("builtins"));
  py::check(PyDict_SetItemString(PyImport_GetModuleDict(), "__main__", module.get()));
  return PyModule_GetDict(module.get());
}

void prependToPath(const std::string& directory) {
  const py::Object entry = py::str(directory);
  py::check(PyList_Insert(py::sys("path").get(), 0, entry.get()));
#if PY_VERSION_HEX >= 0x030D0000
  // Import errors consult this copy, to say that a file beside the script may shadow a library.
  auto* config = const_cast<PyConfig*>(_Py_GetConfig());
  if (PyStatus_Exception(PyConfig_SetBytesString(config, &config->sys_path_0, directory.c_str())))
    throw std::bad_alloc();
#endif
}

/// Makes the program's first frame the outermost, with the whole recursion limit ahead of it.
/// There is no way back into the launcher afterwards.
void abandonLauncherFrames() {
  PyThreadState* thread = PyThreadState_Get();
#if PY_VERSION_HEX >= 0x030F0000
  thread->current_frame = thread->base_frame;
#elif PY_VERSION_HEX >= 0x030D0000
  thread->current_frame = nullptr;
#else
  thread->cframe->current_frame = nullptr;
#endif
#if PY_VERSION_HEX >= 0x030C0000
  thread->py_recursion_remaining = thread->py_recursion_limit;
#else
  thread->recursion_remaining = thread->recursion_limit;
#endif
}

/// So that what the program printed comes before its traceback.
void flushStreams() {
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  for (const char* name : {"stderr", "stdout"}) {
    if (PyObject* stream = PySys_GetObject(name)) Py_XDECREF(PyObject_CallMethod(stream, "flush", nullptr));
    PyErr_Clear();
  }
  PyErr_Restore(type, value, traceback);
}

/// Prints the exception if there is no result. For a SystemExit that ends the process.
int statusOf(PyObject* result) {
  if (!result) PyErr_Print();
  Py_XDECREF(result);
  return result ? 0 : 1;
}

int runSource(const std::string& file, const py::Object& interpreterName) {
  std::FILE* stream = std::fopen(file.c_str(), "rbe");
  if (!stream) {
    const int cause = errno;
    PySys_FormatStderr("%S: can't open file %R: [Errno %d] %s\n", interpreterName.get(), py::str(file).get(),
                       cause, std::strerror(cause));
    return kExitCannotRun;
  }
  return PyRun_AnyFileExFlags(stream, file.c_str(), 1, nullptr) == 0 ? 0 : 1;
}

/// False, with the exception pending, when the filters turn a warning into an error.
bool repeatWarnings(const std::string& file) {
  const std::string source = readFile(file).value_or("");
  PyObject* code = Py_CompileStringObject(source.c_str(), py::str(file).get(), Py_file_input, nullptr, -1);
  Py_XDECREF(code);
  return code != nullptr;
}

int runCompiled(const CompiledModule& main, PyObject* globals) {
  const py::Object file = py::str(main.source.path);
  const py::Object loader =
      py::import("_frozen_importlib_external").attr("SourceFileLoader")(py::str("__main__"), file);
  py::check(PyDict_SetItemString(globals, "__file__", file.get()));
#if PY_VERSION_HEX < 0x030F0000
  py::check(PyDict_SetItemString(globals, "__cached__", Py_None));
#endif
  py::check(PyDict_SetItemString(globals, "__loader__", loader.get()));

  // The program may drop its own module from `sys.modules`.
  const py::Object module = py::import("__main__");
  const bool compiles = !main.warns || repeatWarnings(main.source.path);
  PyObject* result = compiles ? PyEval_EvalCode(main.code.get(), globals, globals) : nullptr;
  flushStreams();
  const int status = statusOf(result);
  for (const char* name : {"__file__", "__cached__"})
    if (PyDict_DelItemString(globals, name) < 0) PyErr_Clear();
  return status;
}

int runThroughRunpy(const std::string& name, bool setsArgv0) {
  const py::Object run = py::import("runpy").attr("_run_module_as_main");
  return statusOf(
      PyObject_CallFunctionObjArgs(run.get(), py::str(name).get(), setsArgv0 ? Py_True : Py_False, nullptr));
}

[[noreturn]] void finish(int status) {
  PyObject* error = status != 0 ? PySys_GetObject("last_type") : nullptr;
  // From 3.14 on, a subclass counts too.
  const bool interrupted = PY_VERSION_HEX >= 0x030E0000
                               ? PyErr_GivenExceptionMatches(error, PyExc_KeyboardInterrupt)
                               : error == PyExc_KeyboardInterrupt;
  constexpr int kExitCannotFlush = 120;
  if (Py_FinalizeEx() < 0) status = kExitCannotFlush;
  if (interrupted) py::dieOfInterrupt();
  std::exit(status);
}

int run(LaunchKind kind, const Job& job, const Options& options, LoadedProgram program,
        const py::Object& bequest) {
  const py::Object interpreterName = py::sys("orig_argv")[0];
  setArguments(options);
  writeStatsAtExit(program.readCounters);
  const std::string& file = job.request.program.file;
  // Compiled code already holds what it has taken from the vocabulary.
  if (file.ends_with(".ppy") || py::importedModule("hasten.vocabulary") ||
      py::importedModule("hasten.plugins"))
    py::import("hasten").attr("install")();
  else
    forgetPackage();
  PyObject* globals = replaceMainModule();
  if (job.firstPathEntry) prependToPath(*job.firstPathEntry);
  rememberCompiledCode(program);
  const std::optional<CompiledModule> script =
      kind == LaunchKind::Script ? std::exchange(program.main, std::nullopt) : std::nullopt;
  serveCompiledModules(std::move(program), bequest);

  abandonLauncherFrames();
  if (kind == LaunchKind::Script)
    return script ? runCompiled(*script, globals) : runSource(file, interpreterName);
  return runThroughRunpy(options.module.value_or("__main__"), kind == LaunchKind::Module);
}

} // namespace

LaunchKind launchKind(const Options& options) {
  if (options.module) return LaunchKind::Module;
  const py::Object path = py::str(absoluteAsPython(options.target));
  return py::Object::own(PyImport_GetImporter(path.get())).isNone() ? LaunchKind::Script
                                                                    : LaunchKind::PathEntry;
}

void launch(LaunchKind kind, const Job& job, const Options& options, LoadedProgram program,
            const py::Object& bequest) {
  finish(run(kind, job, options, std::move(program), bequest));
}

} // namespace hasten::driver
