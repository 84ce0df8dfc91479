#include "driver/launch.h"

#include "driver/builder.h"
#include "driver/child_processes.h"
#include "driver/commands/commands.h"
#include "driver/host.h"
#include "driver/memory_limit.h"
#include "driver/plugins.h"
#include "driver/prebuilt.h"
#include "driver/profiler.h"
#include "driver/python_backend.h"
#include "driver/reports.h"
#include "driver/vocabulary.h"
#include "support/fault.h"

namespace hasten::driver {
namespace {

Job jobFor(LaunchKind kind, const Options& options) {
  if (options.module) return jobForModule(*options.module, options);
  return (kind == LaunchKind::Script ? jobForScript : jobForPathEntry)(options.target, options);
}

fs::path profileFileOf(const Job& job, const Options& options) {
  if (!options.profileOutput.empty()) return options.profileOutput;
  const fs::path program = job.request.program.file;
  return program.empty() ? "program.hprof" : fs::path(program).replace_extension(".hprof");
}

LoadedProgram load(Builder& builder, const Build& build) {
  try {
    return loadArtifact(build);
  } catch (const LoadFailure& failure) {
    if (!builder.isCached()) {
      const std::string problem = std::string("cannot load the compiled program: ") + failure.what();
      // The machine may be to blame, but so may we.
      if (isSwitchedOn("HASTEN_STRICT")) fault(problem);
      throw Failure(problem);
    }
    const std::optional<Build> rebuilt = builder.buildOutsideCache(failure.what());
    return rebuilt ? load(builder, *rebuilt) : LoadedProgram{};
  }
}

/// Whatever goes wrong on our side, the program can still run as Python.
LoadedProgram prepare(const Job& job, const Options& options) {
  const bool wantsReport = options.reportText || !options.reportJsonFile.empty();
  Report report;
  LoadedProgram program;
  loadVocabularyFor(job.request.program.file);
  try {
    Builder builder(job, compilerUnderMemoryLimit(job));
    if (const std::optional<Build> build = builder.obtain()) {
      for (const Dependency& source : build->dependencies)
        if (!source.digest.empty() && source.path != job.request.program.file) loadVocabularyFor(source.path);
      program = load(builder, *build);
      runStartHooks(startHooksOf(*build), job.project.cacheDirectory);
      if (wantsReport) report = reportOf(*build);
    }
  } catch (const InternalFault& fault) {
    if (isSwitchedOn("HASTEN_STRICT")) throw;
    printNote(std::string("running as plain Python because of a bug in Hasten: ") + fault.what());
  } catch (const UnmetDirective&) {
    throw;
  } catch (const Failure& failure) {
    printWarning(std::string("running as plain Python: ") + failure.what());
  }
  deliverReport(report, options, Stream::Err, &job);
  return program;
}

} // namespace

int runCommand(const Options& options) {
  if (options.prebuilt) launchPrebuilt(options);
  const LaunchKind kind = launchKind(options);
  const Job job = jobFor(kind, options);
  if (options.backend == "python") launch(kind, job, options, prepareBytecode(job, options), {});
  LoadedProgram program = prepare(job, options);
  const py::Object bequest = bequestOf(program, job.request);
  if (options.profiles) startProfiling(profileFileOf(job, options));
  launch(kind, job, options, std::move(program), bequest);
}

} // namespace hasten::driver
