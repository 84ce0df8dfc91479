#include "driver/diagnostics_of_compiler.h"

#include "driver/compiler.h"
#include "driver/emitted_functions.h"
#include "driver/reports.h"
#include "support/remarks.h"

#include <algorithm>

namespace hasten::driver {
namespace {

bool isOfKind(const Remark& remark, RemarkKind kind) { return remark.code == makeRemark(kind, {}).code; }

bool isUncalled(const FunctionReport& function) {
  return function.reason && isOfKind(*function.reason, RemarkKind::NeverCalled);
}

Report reportOnFile(Job job, const std::string& file) {
  job.request.product = CompileRequest::Product::Report;
  Report report = invokeCompiler(job).report;
  std::erase_if(report.functions,
                [&](const FunctionReport& function) { return resolved(function.file) != resolved(file); });
  return report;
}

Job jobForModuleFile(const std::string& file, const Options& options) {
  return jobForSource({.name = importPathOf(file).name, .file = file}, fs::path(file).parent_path(), options);
}

struct CompiledFunction {
  FunctionReport function;
  std::vector<Remark> remarks;
  /// The loops that are serial only because no caller says what the arguments are.
  std::set<Span> undecidedLoops = {};
};

/// A caller with arrays can still split such a loop, so only what its syntax rules out is an error.
CompiledFunction withoutGuesses(CompiledFunction imported, const CompiledFunction& uncalled) {
  for (const Remark& remark : imported.remarks)
    if (isOfKind(remark, RemarkKind::SerialLoop)) imported.undecidedLoops.insert(remark.span);
  for (const Remark& remark : uncalled.remarks)
    if (isOfKind(remark, RemarkKind::SerialLoop)) imported.undecidedLoops.erase(remark.span);
  if (!imported.undecidedLoops.empty() || imported.function.status == FunctionStatus::Python)
    std::erase_if(imported.remarks,
                  [](const Remark& remark) { return isOfKind(remark, RemarkKind::ParallelRequired); });
  return imported;
}

/// Each function as it is compiled when the file is run, or if that never calls it, when the file is
/// imported.
std::vector<CompiledFunction> compiledFunctionsOf(const std::string& file, const Options& options) {
  const auto entryIn = [](const Report& report, const FunctionReport& function) {
    CompiledFunction entry{function, remarksOn(function, report.remarks)};
    // A directive is above the lines of its function.
    for (const Remark& remark : report.remarks)
      if (remark.code.ends_with("-required") && remark.function == function.name &&
          remark.file == function.file)
        entry.remarks.push_back(remark);
    return entry;
  };
  std::vector<CompiledFunction> functions;
  const Report asProgram = reportOnFile(jobForScript(file, options), file);
  std::optional<Report> asLibrary;
  for (const FunctionReport& function : asProgram.functions) {
    functions.push_back(entryIn(asProgram, function));
    if (!isUncalled(function)) continue;
    if (!asLibrary) asLibrary = reportOnFile(jobForModuleFile(file, options), file);
    for (const FunctionReport& same : asLibrary->functions)
      if (same.name == function.name && same.span == function.span)
        functions.back() = withoutGuesses(entryIn(*asLibrary, same), functions.back());
  }
  return functions;
}

std::optional<check::Code> errorCodeOf(const Remark& remark, const check::CompilerContracts& contracts) {
  if (isOfKind(remark, RemarkKind::NativeRequired)) return check::Code::NativeRequired;
  if (isOfKind(remark, RemarkKind::ParallelRequired)) return check::Code::ParallelRequired;
  const auto hasRemark = [&](Span loop) {
    return loop.line <= remark.span.line && remark.span.line <= loop.endLine;
  };
  if (isOfKind(remark, RemarkKind::SerialLoop) && std::ranges::any_of(contracts.parallelLoops, hasRemark))
    return check::Code::SerialLoop;
  return std::nullopt;
}

/// A module's body is mostly imports and definitions, so it is mentioned only if something stops it from
/// compiling.
bool isWorthARemark(const FunctionReport& function) {
  if (function.name != "<module>") return true;
  return function.status == FunctionStatus::Python && function.reason &&
         !isOfKind(*function.reason, RemarkKind::NoGain) && !isOfKind(*function.reason, RemarkKind::TooSmall);
}

check::Diagnostic remarkOnStatus(const std::string& file, const FunctionReport& function) {
  const std::string subject = function.name == "<module>" ? "the module's body" : quote(function.name);
  const Span start{function.span.line, function.span.column, function.span.line, function.span.column};
  if (function.status == FunctionStatus::Native)
    return {check::Code::IsNative, file, start, subject + " is native"};
  if (function.status == FunctionStatus::Mixed)
    return {check::Code::IsMixed, file, start,
            subject + " is compiled, and uses CPython for some operations"};
  const Remark reason = function.reason.value_or(Remark());
  const bool isHere = reason.span.line > 0 && (reason.file.empty() || reason.file == function.file);
  return {check::Code::StaysPython, file, isHere ? reason.span : start,
          subject + " stays Python: " + reason.message + " [" + reason.code + "]", reason.help};
}

} // namespace

check::Diagnostics diagnosticsOfCompiler(const std::string& file, const check::CompilerContracts& contracts,
                                         bool wantsRemarks, const Options& options) {
  check::Diagnostics found;
  if (contracts.hasUfuncs) {
    // Only a module of ufuncs is asked why a function cannot be one.
    Job job = jobForModuleFile(file, options);
    job.request.program.linksUfuncs = true;
    for (const Remark& remark : reportOnFile(std::move(job), file).remarks)
      if (isOfKind(remark, RemarkKind::UfuncRequired))
        found.push_back({check::Code::UfuncRequired, file, remark.span, remark.message, remark.help});
  }
  if (!wantsRemarks && !contracts.hasRequirements && contracts.parallelLoops.empty()) return found;

  // What the processor would make of these says nothing about them.
  std::set<std::string> accelerated;
  if (wantsRemarks && contracts.hasAcceleratedFunctions)
    for (FunctionRemark& remark : remarksOnFunctions(file, options)) {
      if (remark.diagnostic.code == check::Code::IsOnAccelerator) accelerated.insert(remark.function);
      found.push_back(std::move(remark.diagnostic));
    }
  for (const auto& [function, remarks, undecidedLoops] : compiledFunctionsOf(file, options)) {
    if (accelerated.contains(function.name)) continue;
    if (wantsRemarks && isWorthARemark(function)) found.push_back(remarkOnStatus(file, function));
    for (const Remark& remark : remarks) {
      const auto isRequiredHere = [&](const Remark& other) {
        return isOfKind(other, RemarkKind::ParallelRequired) && other.span == remark.span;
      };
      if (isOfKind(remark, RemarkKind::SerialLoop) && std::ranges::any_of(remarks, isRequiredHere)) continue;
      if (const std::optional<check::Code> code = errorCodeOf(remark, contracts);
          code && !undecidedLoops.contains(remark.span)) {
        found.push_back({*code, file, remark.span, remark.message, remark.help});
        if (const auto& reason = function.reason;
            code == check::Code::NativeRequired && reason && reason->span.line > 0)
          found.back().notes.push_back(
              {reason->file.empty() ? file : reason->file, reason->span, "the cause is here"});
      } else if (wantsRemarks && function.status != FunctionStatus::Python) {
        const bool isHere = remark.file.empty() || remark.file == function.file;
        found.push_back({check::Code::SlowSpot, isHere ? file : remark.file, remark.span,
                         remark.message + " [" + remark.code + "]", remark.help});
      }
    }
  }
  return found;
}

} // namespace hasten::driver
