// `hasten check`: reports every error in some files, in one run.
#include "driver/commands/commands.h"
#include "driver/diagnostics.h"
#include "driver/diagnostics_of_compiler.h"

#include <algorithm>

namespace hasten::driver {
namespace {

/// A project's files share what has been read.
struct CheckedProject {
  explicit CheckedProject(Project found)
      : project(std::move(found)), workspace(workspaceSettingsOf(project)) {
    requireTypeshed(workspace);
  }
  Project project;
  check::Workspace workspace;
};

std::set<fs::path> filesToCheck(const Options& options) {
  std::set<fs::path> files;
  for (const std::string& target : options.targets.empty() ? std::vector<std::string>{"."} : options.targets)
    for (const fs::path& file : sourcesOfTarget(target))
      files.insert(resolved(fs::absolute(file).parent_path()) / file.filename());
  return files;
}

/// A pair is reported once, even if both of its files are being checked.
std::optional<check::Diagnostic> ambiguityOf(const fs::path& file, const std::set<fs::path>& files) {
  const bool isStrict = file.extension() == ".ppy";
  const fs::path twin = fs::path(file).replace_extension(isStrict ? ".py" : ".ppy");
  if ((!isStrict && (file.extension() != ".py" || files.contains(twin))) || !isFile(twin))
    return std::nullopt;
  return check::Diagnostic{
      check::Code::AmbiguousModule,
      file,
      {},
      quote(file.filename().string()) + " and " + quote(twin.filename().string()) + " are the same module",
      "delete or rename one; Hasten imports the `.ppy` file, and plain CPython the other"};
}

check::Diagnostics checkFile(const fs::path& file, CheckedProject& checked, const Options& options) {
  check::Workspace& workspace = checked.workspace;
  const check::Module* module = workspace.open(file);
  if (!module) throw Failure("cannot read " + displayPath(file));
  const check::Policy policy = policyOf(checked.project, options);
  check::Diagnostics found = check::checkModule(workspace, *module, policy);
  if (module->syntaxError) return found;

  const bool wantsRemarks = options.has("--remarks") || checked.project.tools.showsRemarks;
  for (check::Diagnostic& diagnostic : diagnosticsOfCompiler(
           module->path, check::compilerContractsOf(workspace, *module), wantsRemarks, options))
    if (diagnostic.file != module->path || !workspace.isIgnored(*module, diagnostic.span.line))
      found.push_back(std::move(diagnostic));
  check::settle(found, policy);
  return found;
}

std::string summaryOfCheck(const check::Diagnostics& diagnostics, size_t fileCount) {
  const auto count = [&](check::Severity severity) {
    return std::ranges::count(diagnostics, severity, &check::Diagnostic::severity);
  };
  const auto errors = count(check::Severity::Error), warnings = count(check::Severity::Warning);
  std::string text = "Checked " + counted(fileCount, "file") + ": " +
                     (errors == 0 ? paint(Stream::Out, Style::Success, "no errors")
                                  : paint(Stream::Out, Style::Error, counted(errors, "error")));
  if (warnings > 0) text += ", " + paint(Stream::Out, Style::Warning, counted(warnings, "warning"));
  const auto first = std::ranges::find(diagnostics, check::Severity::Error, &check::Diagnostic::severity);
  if (first == diagnostics.end()) return text + ".";
  return text + ". " + quote("hasten explain " + std::string(infoOf(first->code).id)) + " describes a code.";
}

} // namespace

int checkCommand(const Options& options) {
  const std::set<fs::path> files = filesToCheck(options);
  std::map<fs::path, CheckedProject> projects;
  std::map<fs::path, CheckedProject*> projectOfDirectory;
  check::Diagnostics diagnostics;
  for (const fs::path& file : files) {
    CheckedProject*& checked = projectOfDirectory[file.parent_path()];
    if (!checked) {
      const Project project = findProject(file.parent_path());
      checked = &projects.try_emplace(project.root, project).first->second;
    }
    if (std::optional<check::Diagnostic> ambiguity = ambiguityOf(file, files))
      diagnostics.push_back(std::move(*ambiguity));
    std::ranges::move(checkFile(file, *checked, options), std::back_inserter(diagnostics));
  }

  DiagnosticPrinter printer;
  if (options.has("--json")) {
    print(printer.json(diagnostics, files.size()));
  } else {
    for (const check::Diagnostic& diagnostic : diagnostics) {
      const std::string text = printer.text(diagnostic, Stream::Out);
      diagnostic.severity == check::Severity::Error ? print(text + "\n") : printProgress(text);
    }
    printProgress(summaryOfCheck(diagnostics, files.size()));
  }
  const bool hasErrors =
      std::ranges::count(diagnostics, check::Severity::Error, &check::Diagnostic::severity) != 0;
  return hasErrors ? kExitProblemFound : 0;
}

} // namespace hasten::driver
