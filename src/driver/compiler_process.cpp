#include "driver/compiler_process.h"

#include "driver/host.h"
#include "driver/vocabulary.h"
#include "support/fault.h"

#include <marshal.h>

#include <csignal>
#include <llvm/ADT/StringRef.h>
#include <sys/wait.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

constexpr const char* kOutcomeFile = "outcome";
constexpr const char* kErrorsFile = "errors";

/// The first field of an outcome. Its second is the report, or what went wrong.
enum class Verdict : uint8_t { Built, Invalid, Fault, CannotWrite, Refused, Unmet };

/// The status is 0 if the application has collected the process itself.
int waitFor(pid_t process) {
  for (int status = 0;;) {
    PyThreadState* thread = PyEval_SaveThread();
    const bool isInterrupted = waitpid(process, &status, 0) < 0 && errno == EINTR;
    PyEval_RestoreThread(thread);
    if (PyErr_CheckSignals() < 0) {
      if (isInterrupted && kill(process, SIGKILL) == 0) waitpid(process, &status, 0);
      throw py::Raised();
    }
    if (!isInterrupted) return status;
  }
}

[[noreturn]] void complainOfSilence(int status, const fs::path& directory) {
  const std::string errors = readFile(directory / kErrorsFile).value_or("");
  const llvm::StringRef text = llvm::StringRef(errors).rtrim();
  const std::string lastLine = text.empty() ? "" : ": " + text.substr(text.rfind('\n') + 1).str();
  if (!WIFSIGNALED(status)) throw Failure("the compiler's process gave no result" + lastLine);
  const int cause = WTERMSIG(status);
  const std::string problem = "the compiler's process died of signal " + std::to_string(cause) + lastLine;
  if (cause == SIGSEGV || cause == SIGABRT || cause == SIGILL || cause == SIGFPE) fault(problem);
  throw Failure(problem);
}

} // namespace

void writeObject(const fs::path& file, const py::Object& value) {
  writeFile(file, py::Object::own(PyMarshal_WriteObjectToString(value.get(), Py_MARSHAL_VERSION)).toString());
}

std::optional<py::Object> readObject(const fs::path& file) {
  const std::string content = readFile(file).value_or("");
  PyObject* value = PyMarshal_ReadObjectFromString(content.data(), static_cast<Py_ssize_t>(content.size()));
  if (value) return py::Object::own(value);
  PyErr_Clear();
  return std::nullopt;
}

std::optional<fs::path> errorsFileIn(const fs::path& directory) {
  // Progress and timings are for the user; anything else would add to the one note about a failure.
  const bool isWatched = isatty(STDERR_FILENO) != 0 && !isSwitchedOn("HASTEN_QUIET");
  return isWatched || isSwitchedOn("HASTEN_TIMINGS") ? std::nullopt : std::optional(directory / kErrorsFile);
}

std::optional<Build> awaitOutcome(pid_t process, const fs::path& directory) {
  const int status = waitFor(process);
  const std::optional<py::Object> outcome = readObject(directory / kOutcomeFile);
  if (!outcome) complainOfSilence(status, directory);
  const std::string text = (*outcome)[1].toString();
  switch (static_cast<Verdict>((*outcome)[0].toLong())) {
  case Verdict::Invalid: return std::nullopt;
  case Verdict::Fault: fault(text);
  case Verdict::CannotWrite: throw std::runtime_error(text);
  case Verdict::Refused: throw Failure(text);
  case Verdict::Unmet: throw UnmetDirective(text, (*outcome)[2][0].toString());
  case Verdict::Built: break;
  }
  const std::vector<std::string> fields = (*outcome)[2].toStrings();
  Build build{.artifact = fields.at(0), .reportJson = text};
  for (size_t i = 1; i + 1 < fields.size(); i += 2)
    build.dependencies.push_back({.path = fields[i], .digest = fields[i + 1]});
  return build;
}

void leaveOutcome(const fs::path& directory, const std::function<std::optional<Build>()>& compile) {
  const auto answer = [&](Verdict verdict, const std::string& text,
                          const std::vector<std::string>& fields = {}) {
    writeObject(directory / kOutcomeFile,
                py::Object::own(Py_BuildValue("iOO", static_cast<int>(verdict), py::bytes(text).get(),
                                              py::list(fields).get())));
  };
  try {
    const std::optional<Build> build = compile();
    if (!build) return answer(Verdict::Invalid, "");
    std::vector<std::string> fields{build->artifact};
    for (const Dependency& dependency : build->dependencies)
      fields.insert(fields.end(), {dependency.path, dependency.digest});
    answer(Verdict::Built, build->reportJson, fields);
  } catch (const InternalFault& problem) {
    answer(Verdict::Fault, problem.what());
  } catch (const UnmetDirective& problem) {
    answer(Verdict::Unmet, problem.what(), {problem.help});
  } catch (const Failure& problem) {
    answer(Verdict::Refused, problem.what());
  } catch (const std::runtime_error& problem) {
    answer(Verdict::CannotWrite, problem.what());
  }
}

} // namespace hasten::driver
