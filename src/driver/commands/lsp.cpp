// `hasten lsp`: gives the server in src/lsp the project's configuration and a way to the compiler.
#include "driver/commands/commands.h"
#include "driver/compiler.h"
#include "driver/diagnostics.h"
#include "driver/diagnostics_of_compiler.h"
#include "driver/host.h"
#include "driver/reports.h"
#include "lsp/server.h"

#include <algorithm>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hasten::driver {
namespace {

lsp::ProjectSettings serverSettingsOf(const std::string& directory, const Options& options) {
  lsp::ProjectSettings settings;
  Project project;
  try {
    project = findProject(directory);
  } catch (const Failure& failure) {
    // The server goes on with the defaults, under the root that it will have once the file is mended.
    settings.problem = failure.what();
    project.root = directory;
    while (project.root.has_relative_path() && !isFile(project.root / "pyproject.toml"))
      project.root = project.root.parent_path();
    if (!project.root.has_relative_path()) project.root = directory;
    project.sourceRoots = {project.root};
  }
  settings.root = project.root;
  settings.sourceRoots = workspaceSettingsOf(project).searchPath;
  settings.policy = policyOf(project, options);
  return settings;
}

/// What compiling `program` shows of `file`. Empty when `program` has a syntax error.
Report reportThrough(const std::string& program, const std::string& file, const Options& options) {
  Job job = jobForScript(program, options);
  job.request.product = CompileRequest::Product::Report;
  CompileResult result = invokeCompiler(job);
  if (!result.valid) return {};
  const auto isElsewhere = [&](const auto& item) {
    std::error_code ignored;
    return !fs::equivalent(item.file, file, ignored);
  };
  std::erase_if(result.report.functions, isElsewhere);
  std::erase_if(result.report.remarks, isElsewhere);
  return std::move(result.report);
}

/// How many of the functions nothing calls, and then how many have only arguments of unknown types.
std::pair<int, int> gapsInReport(const Report& report) {
  std::pair<int, int> gaps;
  for (const FunctionReport& function : report.functions) {
    if (function.name == "<module>") continue;
    gaps.first += function.reason && function.reason->code == "never-called";
    gaps.second += std::ranges::all_of(function.instances, [](const InstanceReport& instance) {
      return instance.signature.find(": object") != std::string::npos;
    });
  }
  return gaps;
}

/// This only picks files worth compiling, so it may say yes too often.
bool mayImportModule(const std::string& file, llvm::StringRef module) {
  const std::string source = readFile(file).value_or("");
  return llvm::any_of(llvm::split(source, '\n'),
                      [&](llvm::StringRef line) { return line.contains("import") && line.contains(module); });
}

/// As for `explain`, a library's functions get their types from the files that import it.
Report reportForEditor(const std::string& file, const std::vector<std::string>& others,
                       const Options& options) {
  constexpr int kMostImporters = 8;
  const fs::path path = file;
  const std::string module = path.stem() == "__init__" ? path.parent_path().filename() : path.stem();
  Report best = reportThrough(file, file, options);
  int tried = 0;
  for (const std::string& importer : others) {
    if (gapsInReport(best) == std::pair(0, 0) || tried == kMostImporters) break;
    if (importer == file || importer.ends_with(".pyi") || !mayImportModule(importer, module)) continue;
    ++tried;
    Report other = reportThrough(importer, file, options);
    if (!other.functions.empty() && gapsInReport(other) < gapsInReport(best)) best = std::move(other);
  }
  return best;
}

} // namespace

int lspCommand(const Options& options) {
  if (options.has("--root") && !isDirectory(options.target))
    throw Failure("--root is " + quote(options.target) + ", which is not a directory");
  requireTypeshed(check::Workspace({}));
  return lsp::serve({
      .version = std::string(version()),
      .root = options.has("--root") ? resolved(fs::absolute(options.target)).string() : "",
      .settingsOf = [&](const std::string& directory) { return serverSettingsOf(directory, options); },
      .isForeign = [](const std::string& directory) { return holdsNoProjectSource(directory); },
      .reportOn =
          [&](const std::string& file, const std::vector<std::string>& others) {
            return reportForEditor(file, others, options);
          },
      .testContracts =
          [&](const std::string& file, const check::CompilerContracts& contracts) {
            return diagnosticsOfCompiler(file, contracts, false, options);
          },
      .writeReport = reportToJson,
      .readReport = reportFromJson,
  });
}

} // namespace hasten::driver
