#include "driver/python.h"

#include "driver/instruments.h"
#include "driver/profile_file.h"
#include "support/remarks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hasten::driver {
namespace {

Sanitizers sanitizersNamed(const std::string& names) {
  Sanitizers wanted;
  const std::map<std::string, bool*> kinds{{"bounds", &wanted.bounds},
                                           {"overflow", &wanted.overflow},
                                           {"pointer", &wanted.pointer},
                                           {"alignment", &wanted.alignment}};
  for (const llvm::StringRef part : llvm::split(names, ',')) {
    const std::string name = part.trim().str();
    if (name == "lifetime")
      throw Failure("there is no sanitizer `lifetime`", "a pointer keeps its memory alive");
    if (name == "alias")
      throw Failure("there is no sanitizer `alias`", "code tests for shared memory wherever it matters");
    if (kinds.contains(name))
      *kinds.at(name) = true;
    else if (!name.empty())
      throw Failure("there is no sanitizer " + quote(name),
                    suggest(name, {"bounds", "overflow", "pointer", "alignment"},
                            "the sanitizers are bounds, overflow, pointer and alignment"));
  }
  return wanted;
}

/// The package is found and not imported, so that the program does not see it.
std::string findZ3() {
  for (const py::Object& entry : py::sys("path").items())
    if (PyUnicode_Check(entry.get()))
      if (const fs::path library = fs::path(entry.toString()) / "z3" / "lib" / "libz3.so"; isFile(library))
        return resolved(library);
  throw Failure("the prover `z3` is not installed",
                "install the package z3-solver for " + py::sys("executable").toString());
}

} // namespace

void configureInstruments(Job& job, const Options& options) {
  const ToolSettings& settings = job.project.tools;
  ProgramRequest& program = job.request.program;
  program.sanitizers = sanitizersNamed(options.has("--sanitize") ? options.sanitizers : settings.sanitizers);
  if ((options.prover.empty() ? settings.prover : options.prover) == "z3") job.request.prover = findZ3();
  program.isProfiled = options.profiles;
  const fs::path profile = options.has("--pgo") ? fs::path(options.profile) : settings.profile;
  if (!program.isProfiled && (options.has("--pgo") || !profile.empty()))
    program.profile = std::make_shared<const Profile>(readProfile(profile));
}

std::string identityOfInstruments(const CompileRequest& request) {
  const ProgramRequest& program = request.program;
  std::string identity = request.prover + '\0' + (program.profile ? profileToJson(*program.profile) : "");
  const auto& [bounds, overflow, pointer, alignment] = program.sanitizers;
  for (const bool flag : {bounds, overflow, pointer, alignment, program.isProfiled})
    identity += flag ? '1' : '0';
  return identity;
}

void warnOfStaleProfile(const Report& report, const CompileRequest& request) {
  if (!request.program.profile) return;
  const std::string stale = makeRemark(RemarkKind::StaleProfile, {}).code;
  for (const Remark& remark : report.remarks)
    if (remark.code == stale)
      printWarning(displayPath(remark.file) + ":" + std::to_string(remark.span.line) + ": " + remark.message);
  const auto isProfiled = [&](const FunctionReport& function) {
    return llvm::any_of(request.program.profile->functions, [&](const auto& entry) {
      return entry.first == function.module + ":" + function.name || entry.second.file == function.file;
    });
  };
  if (!report.functions.empty() && llvm::none_of(report.functions, isProfiled))
    printWarning("the profile has none of the functions of " + displayPath(report.functions.front().file));
}

} // namespace hasten::driver
