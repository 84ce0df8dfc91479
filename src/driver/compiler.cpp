#include "driver/traceless.h"

#include "driver/compiler.h"
#include "driver/compiler_api.h"
#include "driver/host.h"
#include "driver/plugins.h"
#include "driver/progress_line.h"
#include "driver/syntax_errors.h"
#include "support/fault.h"

#include <atomic>
#include <csignal>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/JSON.h>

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

/// A fault that goes away without some plugin is that plugin's.
CompileOutcome compileWithPlugins(const Job& job) {
  CompileRequest request = job.request;
  Plugins plugins(job.project);
  if (takesPlugins(request)) request.program.plugins = &plugins;
  CompileOutcome outcome = compileShowingProgress(request);
  std::vector<const FoundPlugin*> suspects = plugins.used();
  std::ranges::sort(suspects, {},
                    [](const FoundPlugin* plugin) { return std::pair(plugin->origin.empty(), plugin); });
  for (const FoundPlugin* suspect : suspects) {
    if (outcome.kind != CompileOutcome::Kind::Fault ||
        (suspect->origin.empty() && isSwitchedOn("HASTEN_STRICT")))
      break;
    plugins.setEnabled(suspect->name, false);
    CompileOutcome without = compileShowingProgress(request);
    if (without.kind == CompileOutcome::Kind::Fault && without.error == outcome.error) {
      plugins.setEnabled(suspect->name, true);
      continue;
    }
    printWarning(suspect->blame("E1902", "its models cannot be compiled: " + outcome.error));
    outcome = std::move(without);
  }
  llvm::append_range(outcome.result.inputs, plugins.inputs());
  return outcome;
}

/// For compiling inside the user's own process. A Ctrl-C waits for the end, and the collector, which would
/// walk all of that process's objects, does too.
class Undisturbed {
public:
  Undisturbed() : collected_(PyGC_Disable() != 0) {
    if (depth++ != 0) return;
    struct sigaction noting{};
    noting.sa_handler = [](int) { wasInterrupted = 1; };
    noting.sa_flags = SA_RESTART;
    sigaction(SIGINT, &noting, &before);
  }
  Undisturbed(const Undisturbed&) = delete;
  ~Undisturbed() {
    if (collected_) PyGC_Enable();
    if (--depth != 0) return;
    sigaction(SIGINT, &before, nullptr);
    if (std::exchange(wasInterrupted, 0) != 0) std::raise(SIGINT);
  }

private:
  /// Several threads may be compiling.
  static inline std::atomic<int> depth = 0;
  static inline struct sigaction before{};
  static inline volatile std::sig_atomic_t wasInterrupted = 0;
  const bool collected_;
};

CompileOutcome finished(CompileOutcome outcome) {
  switch (outcome.kind) {
  case CompileOutcome::Kind::Refused: throw Failure(outcome.error);
  case CompileOutcome::Kind::Fault: fault(outcome.error);
  case CompileOutcome::Kind::WriteFailed: throw WriteFailure(outcome.error);
  case CompileOutcome::Kind::Finished: return outcome;
  }
}

/// The compiler reads a file as `import` does, which overlooks bytes that are not UTF-8 in a comment.
bool isRefusedAsScript(const std::string& file) {
  return !llvm::json::isUTF8(readFile(file).value_or("")) && syntaxErrorOfScript(file);
}

void requireNoRefusal(const Report& report, const Job& job) {
  if (report.refusals.empty()) return;
  for (const Remark& refusal : report.refusals)
    printError(displayPath(refusal.file.empty() ? job.request.program.file : refusal.file) + ":" +
               std::to_string(refusal.span.line) + ": " + refusal.message);
  // That is why a container which the runtime could hold is refused.
  for (const Remark& remark : report.remarks)
    if (remark.code == "boxed")
      printNote(displayPath(remark.file) + ":" + std::to_string(remark.span.line) + ": " + remark.message);
  throw Failure(displayPath(job.request.program.file) + " cannot run without CPython",
                "docs/standalone.md says what can");
}

} // namespace

CompileResult invokeCompiler(const Job& job) {
  const Traceless traceless;
  if (job.isScript && isRefusedAsScript(job.request.program.file)) return {};
  CompileOutcome outcome = finished(compileWithPlugins(job));
  if (isSwitchedOn("HASTEN_TIMINGS")) printTimings(outcome.result);
  requireNoRefusal(outcome.result.report, job);
  return std::move(outcome.result);
}

KernelResult invokeKernelCompiler(KernelRequest request) {
  const Undisturbed undisturbed;
  request.services.jobs = jobsAskedFor();
  KernelResult result = finished(api().compileKernel(request)).kernel;
  if (isSwitchedOn("HASTEN_TIMINGS")) printTimings({.timings = result.timings});
  return result;
}

FunctionResult invokeFunctionCompiler(FunctionRequest request) {
  const Undisturbed undisturbed;
  request.services.jobs = jobsAskedFor();
  FunctionResult result = finished(api().compileFunction(request)).function;
  if (isSwitchedOn("HASTEN_TIMINGS")) printTimings({.timings = result.timings});
  return result;
}

KernelResult invokeSymbolizer(std::string_view image, uint64_t offset) {
  return finished(api().symbolizeKernel(image, offset)).kernel;
}

std::vector<Dependency> dependenciesOf(const CompileResult& result) {
  std::vector<Dependency> dependencies;
  for (const Input& input : result.inputs) dependencies.push_back(Dependency::of(input.path, input.content));
  return dependencies;
}

std::string llvmVersion() { return api().llvmVersion; }

} // namespace hasten::driver
