#include "driver/builder.h"
#include "driver/commands/commands.h"
#include "driver/compiler.h"
#include "driver/reports.h"

#include <algorithm>

namespace hasten::driver {
namespace {

/// Each file of a directory is built as a program, so an imported one would otherwise be reported again.
void keepOnly(const std::string& file, Report& report) {
  std::erase_if(report.functions, [&](const FunctionReport& function) { return function.file != file; });
  std::erase_if(report.remarks, [&](const Remark& remark) { return remark.file != file; });
}

} // namespace

int buildCommand(const Options& options) {
  int status = 0;
  Report combined;
  for (const fs::path& file : sourcesOfTarget(options.target)) {
    const Job job = jobForScript(file, options);
    Builder builder(job);
    const std::optional<Build> build = builder.obtain();
    if (!build) {
      printSyntaxError(job.request.program.file);
      status = kExitProblemFound;
      continue;
    }
    if (!builder.isCached()) throw Failure("the cache cannot keep the build of " + file.string());
    printProgress("built " + file.string() + (build->artifact.empty() ? " (it runs as plain Python)" : ""));

    Report report = reportFromJson(build->reportJson);
    if (isDirectory(options.target)) keepOnly(job.request.program.file, report);
    std::ranges::move(report.functions, std::back_inserter(combined.functions));
    std::ranges::move(report.remarks, std::back_inserter(combined.remarks));
  }
  deliverReport(combined, options, Stream::Out);
  return status;
}

} // namespace hasten::driver
