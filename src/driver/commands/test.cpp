// `hasten test`: runs each program under CPython, natively and through the Python backend, and compares all
// that it shows.
#include "driver/python.h"

#include "driver/commands/commands.h"
#include "driver/host.h"
#include "driver/job.h"
#include "driver/vocabulary.h"

#include <sys/stat.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

using Words = std::vector<std::string>;

struct Outcome {
  std::string out;
  std::string err;
  long status = 0;
};

Outcome execute(Words command, const Words& arguments, const py::Object& input,
                PyObject* variables = Py_None) {
  command.front() = py::sys("executable").toString();
  command.insert(command.end(), arguments.begin(), arguments.end());
  const py::Object positional = py::Object::own(PyTuple_Pack(1, py::list(command).get()));
  const py::Object keywords = py::Object::own(
      Py_BuildValue("{sOsOsO}", "capture_output", Py_True, "input", input.get(), "env", variables));
  const py::Object done = py::Object::own(
      PyObject_Call(py::import("subprocess").attr("run").get(), positional.get(), keywords.get()));
  return {.out = done.attr("stdout").toString(),
          .err = done.attr("stderr").toString(),
          .status = done.attr("returncode").toLong()};
}

/// Plain Python finds an alias of the vocabulary only on its path.
Outcome executeUnderPython(const fs::path& file, const Words& arguments, const py::Object& input) {
  Words command = pythonCommand();
  command.push_back(file);
  if (file.extension() != ".ppy" && !namesAlias(file)) return execute(command, arguments, input);
  const std::string path = environment("PYTHONPATH");
  const std::string aliases = packageDirectory() / "_aliases";
  const py::Object variables = py::import("os").attr("environ").attr("copy")();
  variables.attr("__setitem__")(py::str("PYTHONPATH"),
                                py::str(path.empty() ? aliases : path + ":" + aliases));
  return execute(command, arguments, input, variables.get());
}

/// The options that only native code has.
Words nativeFlags(const Options& options) {
  Words flags;
  if (options.compileAll) flags.emplace_back("--compile-all");
  if (options.stressExits) flags.push_back("--stress-exits=" + std::to_string(options.stressExits));
  if (!options.safeguards.empty()) flags.push_back("--safeguards=" + options.safeguards);
  if (options.has("--sanitize")) flags.insert(flags.end(), {"--sanitize", options.sanitizers});
  if (options.has("--prover")) flags.insert(flags.end(), {"--prover", options.prover});
  if (options.has("--pgo")) flags.insert(flags.end(), {"--pgo", options.profile});
  return flags;
}

Words commandUnderHasten(const std::string& file, const Options& options, const Words& flags) {
  Words command = hastenCommand();
  command.insert(command.end(), {"run", file});
  if (options.optLevel) command.push_back("-O" + std::to_string(*options.optLevel));
  command.insert(command.end(), flags.begin(), flags.end());
  // Hasten's own warnings are not the program's output.
  command.insert(command.end(), {"--quiet", "--"});
  return command;
}

std::string diff(const std::string& stream, const std::string& expected, const std::string& actual,
                 const std::string& path) {
  constexpr size_t kMostLines = 60;
  if (expected == actual) return {};
  const auto linesOf = [](const std::string& text) {
    return py::utf8(text).attr("splitlines")(py::integer(1));
  };
  const std::vector<py::Object> lines =
      py::import("difflib")
          .attr("unified_diff")(linesOf(expected), linesOf(actual), py::str(stream + " under CPython"),
                                py::str(stream + " under " + path))
          .items();
  std::string result;
  for (size_t i = 0; i < std::min(lines.size(), kMostLines); ++i) {
    std::string line = lines[i].toUtf8();
    if (line.ends_with('\n'))
      line.pop_back();
    else
      line += " (no newline at the end)";
    if (line[0] == '+' || line[0] == '-')
      line = paint(Stream::Out, line[0] == '+' ? Style::Success : Style::Error, line);
    result += "  " + line + "\n";
  }
  if (lines.size() > kMostLines) result += "  and " + counted(lines.size() - kMostLines, "more line") + "\n";
  return result.empty() ? "  " + stream + " differs in bytes that are not UTF-8\n" : result;
}

std::string describeStatus(long status) {
  return status < 0 ? "signal " + std::to_string(-status) : std::to_string(status);
}

/// Empty when they agree.
std::string differences(const Outcome& expected, const Outcome& actual, const std::string& path) {
  std::string result =
      diff("stdout", expected.out, actual.out, path) + diff("stderr", expected.err, actual.err, path);
  if (expected.status != actual.status)
    result += "  exit status: " + describeStatus(expected.status) + " under CPython, " +
              describeStatus(actual.status) + " under " + path + "\n";
  return result;
}

/// A file redirected to `hasten test` is given to every run. A pipe or terminal might never end.
py::Object sharedInput() {
  struct stat status{};
  if (fstat(STDIN_FILENO, &status) != 0 || !S_ISREG(status.st_mode)) return py::bytes("");
  return py::sys("stdin").attr("buffer").attr("read")();
}

/// The process becomes pytest, which so has the terminal and the exit status to itself.
[[noreturn]] void becomePytest(const Options& options) {
  if (py::import("importlib.util").attr("find_spec")(py::str("pytest")).isNone())
    throw Failure("`--backend pytest` needs pytest", "install it for " + py::sys("executable").toString());
  if (!options.safeguards.empty())
    throw Failure("`--backend pytest` takes neither `--safeguards` nor `--unsafe`",
                  "set `llvm.safeguards` in [tool.hasten]");
  for (const char* name : {"--sanitize", "--prover", "--pgo"})
    if (options.has(name))
      throw Failure("`--backend pytest` does not take " + quote(name),
                    "set " + quote("llvm." + std::string(name + 2)) + " in [tool.hasten]");
  Words command = pythonCommand();
  command.front() = py::sys("executable").toString();
  command.insert(command.end(), {"-m", "pytest", "-p", "hasten.pytest_plugin"});
  if (options.optLevel) command.push_back("--hasten-opt-level=" + std::to_string(*options.optLevel));
  if (options.compileAll) command.emplace_back("--hasten-compile-all");
  if (options.stressExits) command.push_back("--hasten-stress-exits=" + std::to_string(options.stressExits));
  if (!options.target.empty()) command.push_back(options.target);
  command.insert(command.end(), options.arguments.begin(), options.arguments.end());
  py::import("os").attr("execv")(py::str(command.front()), py::list(command));
  throw Failure("cannot start " + command.front());
}

} // namespace

int testCommand(const Options& options) {
  if (options.usesPytest) becomePytest(options);
  const std::string target = options.target.empty() ? "." : options.target;
  std::vector<fs::path> files = sourcesOfTarget(target);
  if (isDirectory(target))
    std::erase_if(files, [](const fs::path& file) { return file.stem() == "__init__"; });
  if (files.empty()) throw Failure("there is no program under " + target);
  // A wrong configuration is an error of this command, and not a difference in every program.
  for (const fs::path& file : files) jobForScript(file, options);

  const py::Object input = sharedInput();
  size_t mismatches = 0;
  for (const fs::path& file : files) {
    const Outcome expected = executeUnderPython(file, options.arguments, input);
    const auto compare = [&](const Words& flags, const std::string& path) {
      return differences(expected,
                         execute(commandUnderHasten(file, options, flags), options.arguments, input), path);
    };
    std::string found = compare(nativeFlags(options), "Hasten");
    found += compare({"--backend=python"}, "the Python backend");
    mismatches += !found.empty();
    if (!found.empty())
      print(paint(Stream::Out, Style::Error, "differs") + "  " + displayPath(file) + "\n" + found);
    else
      printProgress(
          paint(Stream::Out, Style::Success, "matches") + "  " + displayPath(file) +
          (expected.status == 0 ? "" : " (both end with status " + describeStatus(expected.status) + ")"));
  }
  printProgress(std::to_string(files.size() - mismatches) + " of " + counted(files.size(), "program") +
                " matched CPython");
  return mismatches == 0 ? 0 : kExitProblemFound;
}

} // namespace hasten::driver
