// `convert` and `migrate`. Everything is planned and checked in memory before any file is touched.
#include "driver/commands/commands.h"
#include "driver/conversion_report.h"
#include "driver/diagnostics.h"
#include "driver/formatting.h"
#include "driver/syntax_errors.h"
#include "rewrite/imports.h"
#include "rewrite/transaction.h"
#include "support/module_files.h"

namespace hasten::driver {
namespace {

class Conversion {
public:
  Conversion(const Options& options, bool isMigration)
      : options_(options), isMigration_(isMigration), keepsExtension_(options.has("--keep-extension")),
        writes_(!options.has("--dry-run") && !options.has("--diff")) {}

  int run() {
    load();
    check::Workspace workspace({.searchPath = searchPath_});
    requireTypeshed(workspace);
    const std::vector<rewrite::Rewrite> rewrites =
        isMigration_ ? rewrite::runPasses(modules_, importPath()) : std::vector<rewrite::Rewrite>();
    rewrite::Outcome outcome = rewrite::annotate(modules_, workspace, settings());
    for (ConvertedFile& file : files_) file.tally = outcome.tallies[file.module];
    finishTexts();

    check::Policy policy = policyOf(project_, options_);
    policy.strict = policy.everyFileIsStrict = true;
    const rewrite::Account account = rewrite::takeAccount(modules_, workspace, policy, rewrites, outcome);
    if (!isMigration_) gate(account);

    std::vector<rewrite::FileChange> changes =
        writes_ ? plannedChanges() : std::vector<rewrite::FileChange>();
    const bool isIdle = writes_ && changes.empty();
    if (!options_.output.empty()) changes.push_back(reportFile(account));
    rewrite::changeAllOrNone(changes);
    if (!writes_) preview();
    say((isIdle ? "Nothing to change."
                : (writes_ ? "Wrote " : "Would write ") + describeTallies(files_) + ".") +
        (isMigration_ ? "\n" + migrationSummary(account) : ""));
    if (writes_ && !keepsExtension_ && !options_.has("--in-place") && !files_.empty())
      printWarning(
          "each .ppy now has a .py beside it, which `hasten check` refuses: remove one, or use `--in-place`");
    if (writes_ && options_.has("--in-place")) warnOfToolFiles();
    return 0;
  }

private:
  /// A preview has standard output to itself, so that it can be piped.
  void say(const std::string& text) const { writes_ ? printProgress(text) : printNote(text); }

  /// The directory from which the file is imported, and its name from there.
  std::pair<fs::path, std::string> placeOfModule(const fs::path& file) const {
    fs::path root = file.parent_path();
    while (root.has_relative_path() && !sourceFileAt(root / "__init__").empty()) root = root.parent_path();
    std::string name;
    for (const fs::path& part : (file.parent_path() / file.stem()).lexically_relative(root))
      if (part != "__init__") name += (name.empty() ? "" : ".") + part.string();
    return {root, name};
  }

  void load() {
    const std::vector<fs::path> sources = sourcesOfTarget(options_.target);
    const fs::path target = fs::absolute(options_.target).lexically_normal();
    project_ = findProject(isDirectory(target) ? target : target.parent_path());
    if (isDirectory(target) && sourceFileAt(target / "__init__").empty()) searchPath_.push_back(target);
    for (const fs::path& root : project_.sourceRoots) searchPath_.push_back(root);
    for (const fs::path& given : sources) {
      const fs::path source = fs::absolute(given).lexically_normal();
      if (!isSourceFile(source)) throw Failure(given.string() + " is not a .py file");
      const fs::path strict = fs::path(source).replace_extension(".ppy");
      const bool isStrict = source == strict;
      if (isStrict && sources.size() > 1 && isFile(fs::path(source).replace_extension(".py"))) continue;
      if (!isStrict && keepsExtension_ && isFile(strict))
        throw Failure(given.string() + " and " + displayPath(strict) + " are the same module",
                      "remove one of them");
      const std::string content = contentOf(source);
      auto module =
          rewrite::Module::load(keepsExtension_ ? source : strict, placeOfModule(source).second, content);
      if (!module) refuseSource(given);
      module->isRewritten = !isStrict;
      if (!isStrict) files_.push_back({source, content, module.get()});
      modules_.push_back(std::move(module));
    }
  }

  [[noreturn]] static void refuseSource(const fs::path& file) {
    const std::optional<std::string> error = syntaxErrorOfModule(file);
    if (error) printToStderr(*error);
    throw Failure(file.string() +
                      (error ? " is not valid Python"
                             : " is nested too deeply, or its encoding would not keep its bytes") +
                      ", so no file was changed",
                  {}, kExitProblemFound);
  }

  std::vector<std::string> importPath() const {
    std::vector<std::string> path = searchPath_;
    for (const syntax::Object& entry : syntax::Object::import("sys")["path"].items())
      if (entry.isString()) path.push_back(entry.text());
    return path;
  }

  rewrite::Settings settings() const {
    const std::string hoisting = options_.hoisting.empty() ? project_.tools.hoistClasses : options_.hoisting;
    return {.infersAcrossCalls = project_.tools.infersAcrossFunctions,
            .annotatesLocals = project_.tools.annotatesLocals,
            .promotesBuffers = options_.has("--promote-buffers"),
            .hoisting = hoisting == "off"          ? rewrite::Hoisting::Off
                        : hoisting == "aggressive" ? rewrite::Hoisting::Aggressive
                                                   : rewrite::Hoisting::Safe};
  }

  void finishTexts() {
    const bool formats = options_.has("--format") || project_.tools.formatsConverted;
    for (const auto& module : modules_) {
      if (!module->isRewritten) continue;
      std::vector<std::string> searchPath = searchPath_;
      searchPath.insert(searchPath.begin(), placeOfModule(module->path).first);
      module->apply(rewrite::editsToInstallHook(modules_, *module, searchPath));
      const ConvertedFile& file = *std::ranges::find(files_, module.get(), &ConvertedFile::module);
      if (!formats && module->bytes() == file.original) continue;
      const std::string bytes =
          (formats ? formatSource : normalizeSource)(module->bytes(), module->path, project_);
      if (bytes != module->bytes() && !module->replace(bytes))
        throw Failure("the formatter spoiled " + displayPath(file.source) + ", so no file was changed");
    }
  }

  void warnOfToolFiles() const {
    for (const ConvertedFile& file : files_)
      if (const std::string stem = file.source.stem();
          stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest" || stem == "setup")
        printWarning((stem == "setup" ? "pip does not find " : "pytest does not find ") +
                     displayPath(file.module->path) + ": rename it to .py");
  }

  void gate(const rewrite::Account& account) const {
    DiagnosticPrinter printer;
    for (const auto& module : modules_) printer.setContent(module->path, module->bytes());
    for (const check::Diagnostic& diagnostic : account.diagnostics)
      if (diagnostic.severity == check::Severity::Error)
        printToStderr(printer.text(diagnostic, Stream::Err));
      else
        printWarning(displayPath(diagnostic.file) + ":" + std::to_string(diagnostic.span.line) + ": " +
                     diagnostic.message);
    if (account.strictErrors > 0)
      throw Failure("the result would have " + counted(account.strictErrors, "error") +
                        " in a strict check, so no file was changed",
                    "`hasten migrate` writes what it can, and lists the rest", kExitProblemFound);
  }

  std::vector<rewrite::FileChange> plannedChanges() const {
    std::vector<rewrite::FileChange> changes;
    for (const ConvertedFile& file : files_) {
      const fs::path& output = file.module->path;
      if (readFile(output) == file.module->bytes()) continue;
      if (!keepsExtension_ && fs::exists(fs::symlink_status(output)) && !options_.has("--force"))
        throw Failure(displayPath(output) + " exists, so no file was changed", "`--force` overwrites it");
      // A link stays a link, and the file behind it is edited.
      changes.push_back({keepsExtension_ ? resolved(output) : output, file.module->bytes(), file.source});
    }
    if (options_.has("--in-place"))
      for (const ConvertedFile& file : files_) changes.push_back({file.source});
    return changes;
  }

  rewrite::FileChange reportFile(const rewrite::Account& account) const {
    const fs::path path = resolved(options_.output);
    if (isSourceFile(path) || (fs::exists(path) && !isFile(path)))
      throw Failure("the report would replace " + options_.output, "name a .json file");
    return {path, migrationJson(files_, account, writes_), path};
  }

  void preview() const {
    for (const ConvertedFile& file : files_) {
      const std::string output = displayPath(file.module->path), &bytes = file.module->bytes();
      if (options_.has("--diff"))
        print(rewrite::unifiedDiff(displayPath(file.source), file.original, output, bytes));
      else
        print(files_.size() == 1 ? bytes
                                 : "# " + output + "\n" + bytes + (bytes.ends_with('\n') ? "" : "\n"));
    }
  }

  const Options& options_;
  const bool isMigration_, keepsExtension_, writes_;
  Project project_;
  std::vector<std::string> searchPath_;
  rewrite::Modules modules_;
  std::vector<ConvertedFile> files_;
};

} // namespace

int convertCommand(const Options& options) {
  if (options.noStrict)
    throw Failure("`hasten convert` is always strict", "`hasten migrate` takes any Python");
  return Conversion(options, false).run();
}

int migrateCommand(const Options& options) { return Conversion(options, true).run(); }

} // namespace hasten::driver
