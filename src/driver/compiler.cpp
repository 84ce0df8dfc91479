#include "driver/traceless.h"

#include "driver/compiler.h"
#include "driver/compiler_api.h"
#include "driver/excerpt.h"
#include "driver/host.h"
#include "driver/progress_line.h"
#include "support/fault.h"

#include <llvm/ADT/StringRef.h>

namespace hasten::driver {
namespace {

const CompilerApi& api() {
  static const auto* loaded = [] {
    try {
      const py::Object capsule = py::import("hasten._compiler").attr("api");
      return static_cast<const CompilerApi*>(PyCapsule_GetPointer(capsule.get(), kCompilerCapsule));
    } catch (const py::Error& error) {
      fault(std::string("cannot load the compiler: ") + error.what());
    }
  }();
  return *loaded;
}

void printTimings(const CompileResult& result) {
  double total = 0;
  const auto printRow = [](const std::string& phase, double seconds) {
    std::fprintf(stderr, "hasten: timing: %-16s %9.1f ms\n", phase.c_str(), seconds * 1000);
  };
  for (const auto& [phase, seconds] : result.timings) {
    printRow(phase, seconds);
    total += seconds;
  }
  printRow("total", total);
  if (result.wroteArtifact)
    std::fprintf(stderr, "hasten: timing: units: %zu compiled, %zu reused\n", result.units.compiled,
                 result.units.reused);
}

unsigned jobsAskedFor() {
  const llvm::StringRef text = std::getenv("HASTEN_JOBS");
  unsigned jobs = 0;
  if (!text.empty() && (text.getAsInteger(10, jobs) || jobs == 0))
    throw Failure("HASTEN_JOBS is " + quote(text) + ", which is not a positive whole number");
  return jobs;
}

CompileOutcome compileShowingProgress(CompileRequest request) {
  request.services.jobs = jobsAskedFor();
  std::optional<ProgressLine> progress;
  if (showsProgress()) request.services.progress = &progress.emplace();
  return api().compile(request);
}

int32_t numberOr(const py::Object& value, int32_t otherwise) {
  return value.isNone() ? otherwise : static_cast<int32_t>(value.toLong());
}

} // namespace

CompileResult invokeCompiler(const CompileRequest& request) {
  const Traceless traceless;
  CompileOutcome outcome = compileShowingProgress(request);
  switch (outcome.kind) {
  case CompileOutcome::Kind::Fault: fault(outcome.error);
  case CompileOutcome::Kind::WriteFailed: throw WriteFailure(outcome.error);
  case CompileOutcome::Kind::Finished: break;
  }
  if (isSwitchedOn("HASTEN_TIMINGS")) printTimings(outcome.result);
  return std::move(outcome.result);
}

std::string llvmVersion() { return api().llvmVersion; }

void printSyntaxError(const std::string& file) {
  const py::Object compile = py::import("builtins").attr("compile");
  const py::Object source = py::bytes(readFile(file).value_or(""));
  if (PyObject* code =
          PyObject_CallFunction(compile.get(), "OOs", source.get(), py::str(file).get(), "exec")) {
    Py_DECREF(code);
    fault("the compiler rejected " + file + ", which Python accepts");
  }
  const py::Object error = py::takeException();
  if (!PyErr_GivenExceptionMatches(error.get(), PyExc_SyntaxError))
    return printError(displayPath(file) + ": " + error.repr());

  const SourceFile text(file);
  Span span{.line = numberOr(error.attr("lineno"), 0)};
  span.endLine = numberOr(error.attr("end_lineno"), span.line);
  span.column = text.byteOffset(span.line, numberOr(error.attr("offset"), 1) - 1);
  span.endColumn = text.byteOffset(span.endLine, numberOr(error.attr("end_offset"), 1) - 1);
  printError(error.attr("msg").toUtf8());
  printToStderr(text.excerpt(span, Stream::Err, Style::Error));
}

} // namespace hasten::driver
