#include "driver/formatting_pass.h"

#include "driver/console.h"
#include "driver/external_tools.h"
#include "driver/formatting.h"
#include "syntax/source_file.h"

#include <algorithm>

namespace hasten::driver {
namespace {

constexpr int kFormatterSeconds = 120;

/// Null, with `problem` set, if it is not Python.
py::Object treeOf(const py::Object& source, std::string& problem) {
  const syntax::WarningTrap trap;
  PyObject* tree = PyObject_CallOneArg(py::import("ast").attr("parse").get(), source.get());
  if (tree || PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) return py::Object::own(tree);
  const bool hasPlace = PyErr_ExceptionMatches(PyExc_SyntaxError) != 0;
  const py::Object error = py::takeException();
  problem = hasPlace && error.attr("lineno").isTrue()
                ? ":" + error.attr("lineno").repr() + ": " + error.attr("msg").toUtf8()
                : ": " + error.attr("__str__")().toUtf8();
  return {};
}

py::Object requireTree(const py::Object& source, const fs::path& file) {
  std::string problem;
  py::Object tree = treeOf(source, problem);
  if (!tree.get()) throw Failure(displayPath(file) + problem, "", kExitProblemFound);
  return tree;
}

/// A formatter may respell strings and brackets, but each statement stays.
std::vector<std::string> statementsOf(const py::Object& tree) {
  const py::Object ast = py::import("ast"), statement = ast.attr("stmt");
  std::vector<std::string> kinds;
  for (const py::Object& node : ast.attr("walk")(tree).items())
    if (PyObject_IsInstance(node.get(), statement.get()) == 1)
      kinds.emplace_back(Py_TYPE(node.get())->tp_name);
  return kinds;
}

/// Converts between a file's bytes and UTF-8.
class Encoding {
public:
  explicit Encoding(const std::string& content)
      : name_(py::import("tokenize")
                  .attr("detect_encoding")(
                      py::import("io").attr("BytesIO")(py::bytes(content)).attr("readline"))[0]) {}
  std::string decode(const std::string& content) const {
    return py::bytes(content).attr("decode")(name_).toUtf8();
  }
  std::string encode(const std::string& text) const {
    return py::utf8(text).attr("encode")(name_).toString();
  }

private:
  py::Object name_;
};

std::string applyBuiltInPass(const std::string& content, const fs::path& file, const Project& project,
                             bool wraps) {
  const py::Object tree = requireTree(py::bytes(content), file);
  const Encoding encoding(content);
  const std::string original = encoding.decode(content);
  std::vector<fs::path> directories = project.sourceRoots;
  directories.push_back(fs::absolute(file).parent_path());
  std::string text = orderImports(original, tree, directories);
  if (wraps) text = wrapSignatures(text, text == original ? tree : requireTree(py::utf8(text), file));
  return text == original ? content : encoding.encode(text);
}

std::optional<ExternalTool> formatterOf(const Project& project) {
  const std::string& choice = project.tools.formatter;
  if (choice == "none") return std::nullopt;
  if (choice != "auto") return ExternalTool::require(choice);
  const bool prefersBlack =
      readFile(project.root / "pyproject.toml").value_or("").find("[tool.black]") != std::string::npos;
  const std::optional<ExternalTool> first = ExternalTool::find(prefersBlack ? "black" : "ruff");
  return first ? first : ExternalTool::find(prefersBlack ? "ruff" : "black");
}

std::string applyFormatter(const ExternalTool& tool, const std::string& content, const fs::path& file,
                           const Project& project) {
  // Each finds its settings from the name, and takes only a `.py` for Python.
  const std::string name = fs::absolute(file).lexically_normal().replace_extension(".py");
  ToolCall call{.arguments = {"--quiet", "--stdin-filename", name, "-"},
                .directory = project.root,
                .input = content,
                .seconds = kFormatterSeconds};
  // Black reads the declaration of an encoding, and ruff knows only UTF-8.
  const bool isRuff = tool.name() == "ruff";
  const Encoding encoding(content);
  if (isRuff) {
    call.arguments.insert(call.arguments.begin(), {"format", "--no-cache", "--force-exclude"});
    call.input = encoding.decode(content);
  }
  const ToolOutcome outcome = tool.run(call);
  if (outcome.status != 0) throw Failure(displayPath(file) + ": " + tool.describeFailure(outcome));
  std::string result = isRuff ? encoding.encode(outcome.out) : outcome.out;
  std::string problem;
  const py::Object tree = treeOf(py::bytes(result), problem);
  const bool isEmptied = result.empty() && content.find('#') != std::string::npos;
  if (!tree.get() || isEmptied || statementsOf(tree) != statementsOf(requireTree(py::bytes(content), file)))
    throw Failure(displayPath(file) + ": " + quote(tool.name()) +
                  " gave back something other than this program");
  return result;
}

} // namespace

std::string normalizeSource(const std::string& content, const fs::path& file, const Project& project) {
  return applyBuiltInPass(content, file, project, true);
}

std::string formatSource(const std::string& content, const fs::path& file, const Project& project) {
  const std::optional<ExternalTool> tool = formatterOf(project);
  // A formatter has its own line length, and would keep the lines that we gave to parameters.
  const std::string normalized = applyBuiltInPass(content, file, project, !tool);
  return tool ? applyFormatter(*tool, normalized, file, project) : normalized;
}

} // namespace hasten::driver
