#include "driver/python.h"

#include "driver/console.h"
#include "driver/external_tools.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::driver {

std::optional<ExternalTool> ExternalTool::find(const std::string& name) {
  ExternalTool tool;
  tool.name_ = name;
  // A directory that only has the tool's name is found as a namespace package, with no origin.
  const py::Object spec = py::import("importlib.util").attr("find_spec")(py::str(name));
  if (!spec.isNone() && !spec.attr("origin").isNone()) {
    // `-P` keeps the project's files from standing in for the tool's own modules.
    tool.command_ = {py::sys("executable").toString(), "-P", "-m", name};
    return tool;
  }
  const py::Object program = py::import("shutil").attr("which")(py::str(name));
  if (program.isNone()) return std::nullopt;
  tool.command_ = {fs::absolute(program.toString())};
  return tool;
}

ExternalTool ExternalTool::require(const std::string& name) {
  if (std::optional<ExternalTool> tool = find(name)) return *tool;
  throw Failure(quote(name) + " is not installed",
                "install it for " + py::sys("executable").toString() + ", or put it on the PATH");
}

ToolOutcome ExternalTool::run(const ToolCall& call) const {
  std::vector<std::string> words = command_;
  words.insert(words.end(), call.arguments.begin(), call.arguments.end());
  const py::Object variables = py::import("os").attr("environ").attr("copy")();
  for (const auto& [name, value] : call.variables)
    variables.attr("__setitem__")(py::str(name), py::str(value));
  const py::Object timeout = call.seconds != 0 ? py::integer(call.seconds) : py::none();
  const py::Object subprocess = py::import("subprocess");
  const py::Object expired = subprocess.attr("TimeoutExpired");
  const py::Object positional = py::Object::own(PyTuple_Pack(1, py::list(words).get()));
  const py::Object keywords = py::Object::own(Py_BuildValue(
      "{sOsOsOsOsO}", "capture_output", Py_True, "input", py::bytes(call.input).get(), "env", variables.get(),
      "cwd", py::str(call.directory.native()).get(), "timeout", timeout.get()));
  PyObject* result = PyObject_Call(subprocess.attr("run").get(), positional.get(), keywords.get());
  if (!result && PyErr_ExceptionMatches(expired.get())) {
    PyErr_Clear();
    throw Failure(quote(name_) + " did not finish in " + counted(call.seconds, "second"));
  }
  if (!result && PyErr_ExceptionMatches(PyExc_OSError))
    throw Failure("cannot start " + quote(name_) + ": " + py::takeException().attr("__str__")().toUtf8());
  const py::Object done = py::Object::own(result);
  return {.out = done.attr("stdout").toString(),
          .err = done.attr("stderr").toString(),
          .status = done.attr("returncode").toLong()};
}

std::string ExternalTool::describeFailure(const ToolOutcome& outcome) const {
  constexpr size_t kMostLines = 20;
  std::string text = quote(name_) + (outcome.status < 0 ? " died of signal " : " failed with status ") +
                     std::to_string(std::abs(outcome.status));
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::SplitString(outcome.err.empty() ? outcome.out : outcome.err, lines, "\n");
  for (const llvm::StringRef line : llvm::ArrayRef(lines).take_front(kMostLines)) text += "\n  " + line.str();
  return text;
}

} // namespace hasten::driver
