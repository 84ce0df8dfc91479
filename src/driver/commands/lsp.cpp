// `hasten lsp`: gives the server in src/lsp the project's configuration and a way to the compiler.
#include "driver/commands/commands.h"
#include "driver/compiler.h"
#include "driver/diagnostics.h"
#include "driver/diagnostics_of_compiler.h"
#include "driver/host.h"
#include "driver/importers.h"
#include "driver/reports.h"
#include "lsp/server.h"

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

/// What compiling `program` shows of `file`. Absent when `program` has a syntax error.
std::optional<Report> reportThrough(const std::string& program, const std::string& file,
                                    const Options& options) {
  Job job = jobForScript(program, options);
  job.request.product = CompileRequest::Product::Report;
  CompileResult result = invokeCompiler(job);
  if (!result.valid) return std::nullopt;
  const auto isElsewhere = [&](const auto& item) { return !isSameFile(item.file, file); };
  std::erase_if(result.report.functions, isElsewhere);
  std::erase_if(result.report.remarks, isElsewhere);
  return std::move(result.report);
}

Report reportForEditor(const std::string& file, const std::vector<std::string>& others,
                       const Options& options) {
  return throughBestImporter(
             file, [&] { return std::vector<fs::path>(others.begin(), others.end()); },
             [&](const fs::path& program) { return reportThrough(program, file, options); })
      .value_or(Report());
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
