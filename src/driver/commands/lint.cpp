// `hasten lint`: runs another tool on a staging tree, and gives its findings under the user's file names.
#include "driver/python.h"

#include "driver/commands/commands.h"
#include "driver/external_tools.h"
#include "driver/host.h"
#include "driver/project.h"
#include "driver/staging.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::driver {
namespace {

using Words = std::vector<std::string>;

ExternalTool chooseLinter(const Options& options) {
  const bool isNamed = !options.tool.empty() && options.tool != "auto";
  if (options.has("--all-rules")) {
    if (isNamed && options.tool != "ruff") throw Failure("`--all-rules` is for ruff, not " + options.tool);
    return ExternalTool::require("ruff");
  }
  if (isNamed) return ExternalTool::require(options.tool);
  for (const char* name : {"pyright", "pylint", "ruff", "mypy"})
    if (std::optional<ExternalTool> tool = ExternalTool::find(name)) return *tool;
  throw Failure("none of pyright, pylint, ruff and mypy is installed",
                "install one for " + py::sys("executable").toString());
}

/// As JSON, in which pyright allows comments.
std::string pyrightSettingsIn(const fs::path& top) {
  if (std::optional<std::string> own = readFile(top / "pyrightconfig.json")) return *own;
  const std::string text = readFile(top / "pyproject.toml").value_or("");
  if (text.find("pyright") == std::string::npos) return "{}";
  py::Object table;
  try {
    table = py::import("tomllib").attr("loads")(py::utf8(text));
  } catch (const py::Error& error) {
    throw Failure(std::string("cannot read pyproject.toml: ") + error.what());
  }
  for (const char* key : {"tool", "pyright"})
    table = table.attr("get")(py::str(key), py::Object::own(PyDict_New()));
  return py::import("json").attr("dumps")(table).toUtf8();
}

/// Pyright takes its mode only from a file. One that extended the project's would reset each of its rules.
std::string writePyrightSettings(const StagingTree& tree, bool isStrict) {
  const auto replaceFirst = [](const char* pattern, const std::string& replacement, const py::Object& text) {
    return py::import("re")
        .attr("compile")(py::str(pattern))
        .attr("sub")(py::str(replacement), text, py::integer(1));
  };
  py::Object settings = py::utf8(pyrightSettingsIn(tree.directory()));
  settings =
      replaceFirst(R"re((?m)^((?:(?!//).)*?)"typeCheckingMode"\s*:\s*"\w*"\s*,?)re", R"(\1)", settings);
  settings = replaceFirst(
      R"((?s)\A((?:[\s\ufeff]|//[^\n]*\n|/\*.*?\*/)*\{))",
      std::string(R"(\1"typeCheckingMode": ")") + (isStrict ? "strict" : "standard") + "\",", settings);
  const fs::path file = tree.directory() / "pyrightconfig.json";
  writeFile(file, settings.toUtf8());
  return file;
}

/// Excerpts of the source are turned off, because they would be mapped along with the paths. So are fixes,
/// which would go to the copies.
Words argumentsFor(const std::string& tool, const StagingTree& tree, const Options& options, bool isStrict) {
  if (tool == "pylint") return {"--recursive=y", "--persistent=n"};
  if (tool == "pyright")
    return {"--project", writePyrightSettings(tree, isStrict), "--pythonpath",
            py::sys("executable").toString()};
  if (tool == "mypy") return isStrict ? Words{"--no-pretty", "--strict"} : Words{"--no-pretty"};
  Words words{"check", "--no-cache", "--no-fix", "--no-fix-only", "--output-format=concise"};
  if (options.has("--all-rules")) words.emplace_back("--select=ALL");
  return words;
}

/// Whether a status other than 0 stands for findings, and not for the tool's own failure.
bool reportsFindings(const std::string& tool, const ToolOutcome& outcome) {
  constexpr long kPylintFatal = 1, kPylintUsage = 32;
  if (outcome.status < 0 || outcome.out.empty()) return false;
  if (tool == "pylint") return outcome.status < kPylintUsage && (outcome.status & kPylintFatal) == 0;
  // Mypy stops at a syntax error with the status of a wrong command line.
  return outcome.status == 1 || (tool == "mypy" && outcome.out.find("[syntax]") != std::string::npos);
}

struct Selection {
  Project project;
  std::vector<fs::path> targets;
  std::set<fs::path> files;
};

std::map<fs::path, Selection> selectByProject(const Options& options) {
  std::map<fs::path, Selection> selections;
  for (const std::string& given : options.targets.empty() ? Words{"."} : options.targets) {
    sourcesOfTarget(given);
    const fs::path target = resolved(given);
    const Project project = findProject(isDirectory(target) ? target : target.parent_path());
    Selection& selection = selections.try_emplace(project.root, project).first->second;
    if (!llvm::is_contained(selection.targets, target)) selection.targets.push_back(target);
    for (const fs::path& file : sourcesOfTarget(target)) selection.files.insert(file);
  }
  return selections;
}

int lint(const ExternalTool& tool, const Selection& selection, const Options& options) {
  const StagingTree tree(selection.project.root, selection.files);
  const bool isStrict = selection.project.strict && !options.noStrict;
  ToolCall call{.arguments = argumentsFor(tool.name(), tree, options, isStrict),
                .directory = tree.directory()};
  // A directory is given as one, so that the tool's own exclusions apply.
  for (const fs::path& target : selection.targets) {
    const std::string place = tree.placeOf(target);
    call.arguments.push_back(place.starts_with('-') || place.starts_with('@') ? "./" + place : place);
  }
  const std::string path = environment("PYTHONPATH");
  call.variables = {{"PYTHONPATH", (path.empty() ? "" : path + ":") + tree.writeAliases().native()},
                    // Otherwise the launcher of pyright asks the network for its latest version.
                    {"PYRIGHT_PYTHON_IGNORE_WARNINGS", "1"}};
  ToolOutcome outcome = tool.run(call);
  outcome.out = tree.mapBack(outcome.out), outcome.err = tree.mapBack(outcome.err);
  if (outcome.status != 0 && !reportsFindings(tool.name(), outcome))
    throw Failure(tool.describeFailure(outcome));
  print(outcome.out);
  printToStderr(outcome.err);
  return outcome.status == 0 ? 0 : kExitProblemFound;
}

} // namespace

int lintCommand(const Options& options) {
  const std::map<fs::path, Selection> selections = selectByProject(options);
  const ExternalTool tool = chooseLinter(options);
  if (options.noStrict && (tool.name() == "ruff" || tool.name() == "pylint"))
    throw Failure("`--no-strict` turns a type checker down, and " + tool.name() + " is none",
                  "choose pyright or mypy with `--backend`");
  int status = 0;
  for (const auto& [root, selection] : selections) status = std::max(status, lint(tool, selection, options));
  return status;
}

} // namespace hasten::driver
