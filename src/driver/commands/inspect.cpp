// `hasten inspect`: prints a program as one stage of the compiler holds it.
#include "driver/commands/commands.h"
#include "driver/compiler.h"
#include "driver/effects.h"
#include "driver/instruments.h"
#include "driver/python_backend.h"
#include "driver/reports.h"
#include "driver/stored_ir.h"
#include "driver/syntax_errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hasten::driver {
namespace {

using Product = CompileRequest::Product;

struct InspectedStage {
  std::string_view name;
  Product product;
  /// The kind of `emit` that prints it, if that is the only way to the whole text.
  std::string_view emitKind = {};
};

constexpr InspectedStage kInspectedStages[] = {
    {"analysis", Product::Report},        {"ir", Product::LoweredIr},
    {"columnar", Product::Report},        {"tensor", Product::SpecializedIr},
    {"canonical", Product::CanonicalIr},  {"optimized", Product::Ir, "ir"},
    {"llvm", Product::LlvmIr, "llvm-ir"},
};

const InspectedStage& stageNamed(const std::string& name) {
  std::vector<std::string> names;
  for (const InspectedStage& stage : kInspectedStages) {
    if (stage.name == name) return stage;
    names.emplace_back(stage.name);
  }
  const std::string choices = "the stages are " + llvm::join(names, ", ");
  if (name == "gpu" || name == "stablehlo")
    throw Failure("the stage " + quote(name) + " is not implemented yet", choices);
  throw Failure("there is no stage " + quote(name), suggest(name, names, choices));
}

std::string analysisText(Report report, const Project& project) {
  std::ranges::sort(report.functions, {}, [](const FunctionReport& function) {
    return std::tuple(function.module != "__main__", function.file, function.name != "<module>",
                      function.span);
  });
  EffectFinder effects(project);
  std::vector<std::string> paragraphs;
  for (const FunctionReport& function : report.functions) {
    std::vector<std::string> facts = effects.describe(function);
    if (const std::optional<Remark>& reason = function.reason)
      facts.push_back("reason: " + reason->message + " [" + reason->code + "]");
    paragraphs.push_back(describeFunction(function, facts));
  }
  return llvm::join(paragraphs, "\n");
}

std::string columnarText(const Report& report, const std::string& target) {
  std::vector<std::string> paragraphs;
  for (const Remark& region : report.optimizations)
    if (region.code == "columnar ops fused")
      paragraphs.push_back("; " + region.file + ":" + std::to_string(region.span.line) + ", in " +
                           region.function + ": " + region.message + "\n" + region.help);
  if (paragraphs.empty())
    throw Failure(target + " has no expression that the pandas or PyArrow plugin would fuse",
                  "`hasten doctor` says whether they are in use");
  return llvm::join(paragraphs, "\n");
}

int inspectStage(const InspectedStage& stage, const Options& options) {
  if (!stage.emitKind.empty()) {
    Options forEmit = options;
    forEmit.emitKind = stage.emitKind;
    return emitCommand(forEmit);
  }
  Job job = jobForScript(options.target, options);
  job.request.product = stage.product;
  CompileResult result = invokeCompiler(job);
  if (!result.valid) return printSyntaxError(job), kExitProblemFound;
  if (stage.product != Product::LoweredIr) warnOfBrokenModules(dependenciesOf(result), result.report);
  warnOfStaleProfile(result.report, job.request);
  if (stage.name == "columnar") return print(columnarText(result.report, options.target)), 0;
  print(stage.product == Product::Report ? analysisText(std::move(result.report), job.project) : result.text);
  return 0;
}

int inspectPython(const Options& options) {
  for (const char* name :
       {"--compile-all", "--stress-exits", "--safeguards", "--unsafe", "--sanitize", "--prover", "--pgo"})
    if (options.has(name))
      throw Failure("the backend `python` does not understand " + quote(name), "add `--ir` or a `--stage`");
  const Job job = jobForScript(options.target, options);
  const std::optional<std::string> source = optimizedSource(job);
  if (!source) return printSyntaxError(job), kExitProblemFound;
  print(*source);
  return 0;
}

} // namespace

int inspectCommand(const Options& options) {
  if (options.has("--ir") && options.tool == "python")
    throw Failure("the backend `python` has no IR", "leave out `--ir` or `--backend python`");
  const InspectedStage* stage = options.has("--stage")                          ? &stageNamed(options.stage)
                                : options.has("--ir") || options.tool == "llvm" ? &stageNamed("llvm")
                                                                                : nullptr;
  if (isDirectory(options.target))
    throw Failure(options.target + " is a directory", "name a file, or use `hasten emit`");
  sourcesOfTarget(options.target);
  if (isStoredIr(options.target) && (!stage || stage->emitKind.empty()))
    throw Failure(options.target + " is stored IR, which has only the stages `optimized` and `llvm`");
  return stage ? inspectStage(*stage, options) : inspectPython(options);
}

} // namespace hasten::driver
