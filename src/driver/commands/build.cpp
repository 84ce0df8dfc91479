#include "driver/python.h"

#include "driver/builder.h"
#include "driver/commands/commands.h"
#include "driver/compiler.h"
#include "driver/extension.h"
#include "driver/prebuilt.h"
#include "driver/reports.h"
#include "driver/warm.h"
#include "support/fault.h"

#include <algorithm>

namespace hasten::driver {
namespace {

bool compiles(const std::string& file) {
  const py::Object compile = py::import("builtins").attr("compile");
  PyObject* code = PyObject_CallFunction(compile.get(), "Oss", py::bytes(contentOf(file)).get(), "", "exec");
  Py_XDECREF(code);
  PyErr_Clear();
  return code != nullptr;
}

/// Prints why the compiler gave nothing.
void explainInvalid(const Target& target) {
  ModuleFiles files = target.modules;
  if (target.start) files["__main__"] = target.job.request.program.file;
  const auto broken =
      std::ranges::find_if(files, [](const auto& module) { return !compiles(module.second); });
  HASTEN_ASSERT(broken != files.end(), "the compiler rejected " + target.name + ", which Python accepts");
  printSyntaxError(broken->second);
}

ModuleFiles modulesIn(const Report& report) {
  ModuleFiles modules;
  for (const FunctionReport& function : report.functions) modules.try_emplace(function.module, function.file);
  return modules;
}

std::string summaryOf(const Report& report, size_t modules) {
  const auto isFunction = [](const FunctionReport& function) { return function.name != "<module>"; };
  const auto compiled = std::ranges::count_if(report.functions, [&](const FunctionReport& function) {
    return isFunction(function) && function.status != FunctionStatus::Python;
  });
  return counted(modules, "module") + ", " + std::to_string(compiled) + " of " +
         counted(std::ranges::count_if(report.functions, isFunction), "function") + " compiled";
}

} // namespace

int buildCommand(const Options& options) {
  if (options.warm) return warmCache(options);
  Target target = resolveTargets(options);
  Bundle bundle(options.output.empty() ? target.job.project.root / "build" / "hasten"
                                       : fs::path(options.output));
  std::optional<Extension> extension;
  if (options.pythonExtension) extension.emplace(target, options, bundle);

  Builder builder(target.job);
  const std::optional<Build> build = builder.obtain();
  if (!build) {
    explainInvalid(target);
    return kExitProblemFound;
  }
  const Report report = reportFromJson(build->reportJson);
  requireCurrent(*build);
  const ModuleFiles modules = modulesIn(report);
  for (const auto& [name, file] : target.modules)
    if (!modules.contains(name))
      printWarning(displayPath(file) + " is not compiled, because it has a syntax error");

  const fs::path place =
      extension ? extension->write(build->artifact) : writePrebuilt(target, *build, modules, bundle);
  printProgress("built " + displayPath(bundle.directory() / place) + " (" +
                summaryOf(report, modules.size()) + ")");
  deliverReport(report, options, Stream::Out);
  return 0;
}

} // namespace hasten::driver
