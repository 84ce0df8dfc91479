#include "driver/installed_backend.h"

#include "driver/builder.h"
#include "driver/builtin_backends.h"
#include "driver/c_library.h"
#include "driver/c_source.h"
#include "driver/commands/commands.h"
#include "driver/extension.h"
#include "driver/plugins.h"
#include "driver/prebuilt.h"
#include "driver/python_backend.h"
#include "driver/reports.h"
#include "driver/stored_ir.h"
#include "driver/syntax_errors.h"
#include "driver/ufunc_module.h"
#include "driver/warm.h"

#include <algorithm>

namespace hasten::driver {
namespace {

std::string summaryOf(const Report& report, size_t modules) {
  const auto isFunction = [](const FunctionReport& function) { return function.name != "<module>"; };
  const auto compiled = std::ranges::count_if(report.functions, [&](const FunctionReport& function) {
    return isFunction(function) && function.status != FunctionStatus::Python;
  });
  return counted(modules, "module") + ", " + std::to_string(compiled) + " of " +
         counted(std::ranges::count_if(report.functions, isFunction), "function") + " compiled";
}

fs::path writeExecutable(const Target& target, const Build& build, Bundle& bundle) {
  bundle.add(target.name, contentOf(build.artifact), true);
  bundle.write({target.name});
  return target.name;
}

int buildWithInstalledBackend(const Options& options) {
  const InstalledBackend backend = InstalledBackend::named(options, options.targets.front());
  if (options.targets.size() != 1) throw Failure("an installed backend builds one target at a time");
  return backend.build(options.targets.front()) ? 0 : kExitProblemFound;
}

} // namespace

int buildCommand(const Options& options) {
  if (!choosesBuiltinBackend(options)) return buildWithInstalledBackend(options);
  if (options.backend == "python") return buildBytecode(options);
  checkCFlags(options);
  if (std::ranges::any_of(options.targets, isStoredIr)) {
    if (options.targets.size() != 1)
      throw Failure("a .hir file is a whole program, so it has to be the only target");
    return buildStoredIr(options), 0;
  }
  if (options.warm) return warmCache(options);
  for (const std::string& directory : options.searchPath)
    if (!isDirectory(directory))
      throw Failure("`--search-path` names " + directory + ", which is no directory");
  if (buildsCLibrary(options)) return buildCLibrary(options);
  const std::optional<UfuncModule> ufuncs = UfuncModule::find(options);
  Target target = ufuncs ? ufuncs->target : resolveTargets(options);
  requirePrivateCache(target.job);
  Bundle bundle(options.output.empty() ? target.job.project.root / "build" / "hasten"
                                       : fs::path(options.output));
  std::optional<Extension> extension;
  if (options.standalone && (!target.start || target.start->kind != Start::Kind::Script))
    throw Failure("`--standalone` takes one script");
  if (options.pythonExtension && !ufuncs) extension.emplace(target, options, bundle);

  Builder builder(target.job);
  const std::optional<Build> build = builder.obtain();
  if (!build) {
    printSyntaxError(target.job);
    return kExitProblemFound;
  }
  const Report report = reportOf(*build);
  requireCurrent(*build);
  const ModuleFiles modules = modulesIn(report);
  warnOfBrokenModules(build->dependencies, report);
  warnOfLimits(report);

  if (ufuncs) ufuncs->write(build->artifact);
  const fs::path place = ufuncs               ? ufuncs->output
                         : extension          ? extension->write(build->artifact)
                         : options.standalone ? writeExecutable(target, *build, bundle)
                                              : writePrebuilt(target, *build, modules, bundle);
  runBuildHooks(target.job, *build, bundle.directory());
  printProgress("built " + displayPath(bundle.directory() / place) + " (" +
                summaryOf(report, modules.size()) + ")");
  deliverReport(report, options, Stream::Out, &target.job);
  return 0;
}

} // namespace hasten::driver
