#include "driver/python.h"

#include "driver/syntax_errors.h"

#include <array>
#include <sys/wait.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

/// The child's last byte, if the script has no syntax error.
constexpr char kScriptCompiles = '\0';
constexpr const char* kHookProbe = "hasten.probe";

/// CPython has no call that reads a script without running it, but it announces the step between the two.
struct StopBeforeRunning {
  py::Object file;
  bool isInstalled = false;

  static int hook(const char* event, PyObject* arguments, void* data) {
    auto& self = *static_cast<StopBeforeRunning*>(data);
    self.isInstalled = true;
    PyObject* code = event == std::string_view("exec") ? PyTuple_GET_ITEM(arguments, 0) : nullptr;
    // Importing a codec runs code too.
    if (code && PyCode_Check(code) &&
        PyUnicode_Compare(reinterpret_cast<PyCodeObject*>(code)->co_filename, self.file.get()) == 0)
      _exit(write(STDERR_FILENO, &kScriptCompiles, 1) == 1 ? 0 : 1);
    return 0;
  }
};

[[noreturn]] void readScriptInChild(const std::string& file, StopBeforeRunning& stop) noexcept {
  PySys_AddAuditHook(StopBeforeRunning::hook, &stop);
  // Another hook can veto ours without a sign.
  PySys_Audit(kHookProbe, nullptr);
  std::FILE* stream = std::fopen(file.c_str(), "rb");
  if (PyObject* globals = PyDict_New(); globals && stream && stop.isInstalled) {
    PyRun_File(stream, file.c_str(), Py_file_input, globals, globals);
    PyErr_Print();
  }
  _exit(1);
}

std::string readToEnd(int descriptor) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t size; (size = read(descriptor, buffer.data(), buffer.size())) != 0;) {
    if (size < 0 && errno != EINTR) break;
    if (size > 0) text.append(buffer.data(), size);
  }
  return text;
}

/// As the interpreter prints an exception that nothing catches, without the frames.
std::string displayed(const py::Object& error) {
  const py::Object original = py::sys("stderr");
  const py::Object capture = py::import("io").attr("StringIO")();
  py::check(PyException_SetTraceback(error.get(), Py_None));
  py::check(PySys_SetObject("stderr", capture.get()));
  PyErr_Display(reinterpret_cast<PyObject*>(Py_TYPE(error.get())), error.get(), Py_None);
  py::check(PySys_SetObject("stderr", original.get()));
  return capture.attr("getvalue")().toUtf8();
}

} // namespace

std::optional<std::string> syntaxErrorOfScript(const std::string& file) {
  StopBeforeRunning stop{.file = py::str(file)};
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throwErrno("cannot check " + file);
  // An audit hook cannot be taken out again, so it goes in a process of its own.
  PyOS_BeforeFork();
  const pid_t child = fork();
  if (child == 0) {
    PyOS_AfterFork_Child();
    dup2(ends[1], STDERR_FILENO);
    readScriptInChild(file, stop);
  }
  const int cause = errno;
  PyOS_AfterFork_Parent();
  close(ends[1]);
  std::string text = readToEnd(ends[0]);
  close(ends[0]);
  errno = cause;
  if (child < 0) throwErrno("cannot check " + file);
  waitpid(child, nullptr, 0);
  if (text.empty() || text.ends_with(kScriptCompiles)) return std::nullopt;
  return text;
}

std::optional<std::string> syntaxErrorOfModule(const std::string& file) {
  const py::Object compile = py::import("hasten._live_code").attr("compile_again");
  PyObject* code = PyObject_CallFunctionObjArgs(compile.get(), py::bytes(contentOf(file)).get(),
                                                py::str(file).get(), nullptr);
  if (!code) return displayed(py::takeException());
  Py_DECREF(code);
  return std::nullopt;
}

void printSyntaxError(const Job& job) {
  const ProgramRequest& program = job.request.program;
  ModuleFiles files = program.isLibrary() ? filesOfLibrary(job) : ModuleFiles{{"__main__", program.file}};
  for (const auto& [name, file] : files)
    if (const auto error = job.isScript ? syntaxErrorOfScript(file) : syntaxErrorOfModule(file))
      return printToStderr(*error);
  const std::string subject = files.size() == 1 ? displayPath(files.begin()->second) : "one of the modules";
  printError(subject + " is nested too deeply to compile", "split its longest expression");
}

void warnOfBrokenModules(const std::vector<Dependency>& inputs, const Report& report) {
  for (const Dependency& input : inputs) {
    if (input.digest.empty() || !isSourceFile(input.path) ||
        std::ranges::count(report.functions, input.path, &FunctionReport::file) != 0)
      continue;
    if (std::optional<std::string> error = syntaxErrorOfModule(input.path))
      printWarning(displayPath(input.path) + " is not compiled, because it has a syntax error\n" +
                   error->substr(0, error->rfind('\n')));
  }
}

} // namespace hasten::driver
