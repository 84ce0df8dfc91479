#include "driver/formatting_pass.h"

#include "driver/syntax_trees.h"
#include "runtime/vocabulary.h"

#include <algorithm>
#include <llvm/ADT/StringExtras.h>
#include <set>

namespace hasten::driver {
namespace {

using Lines = std::vector<std::string>;

/// The default of ruff and black.
constexpr Py_ssize_t kLineLength = 88;

/// Each with its end, as CPython counts them.
Lines linesOf(const std::string& text) {
  return py::bytes(text).attr("splitlines")(py::integer(1)).toStrings();
}

std::string endOf(const std::string& line) { return line.substr(line.find_last_not_of("\r\n") + 1); }

struct ImportLines {
  /// The lines [first, end), with the comments that stand directly above it.
  size_t first = 0;
  size_t end = 0;
  std::set<std::string> binds;
  bool isVocabulary = false;
  bool isSibling = false;

  bool conflictsWith(const ImportLines& other) const {
    return binds.contains("*") || other.binds.contains("*") ||
           std::ranges::any_of(binds, [&](const std::string& name) { return other.binds.contains(name); });
  }
};

bool liesIn(const std::vector<fs::path>& directories, const std::string& name) {
  return std::ranges::any_of(directories, [&](const fs::path& directory) {
    return isFile(directory / (name + ".py")) || isFile(directory / (name + ".ppy")) ||
           isDirectory(directory / name);
  });
}

ImportLines describeImport(const py::Object& statement, const std::vector<fs::path>& directories) {
  ImportLines import{.isVocabulary = true};
  const bool isFrom = isNode(statement, "ImportFrom");
  const bool isRelative = isFrom && statement.attr("level").isTrue();
  const auto topOf = [](const py::Object& name) {
    return llvm::StringRef(name.toUtf8()).split('.').first.str();
  };
  for (const py::Object& alias : statement.attr("names").items()) {
    import.binds.insert(topOf(alias.attr(alias.attr("asname").isNone() ? "name" : "asname")));
    const std::string top = isRelative ? "" : topOf(isFrom ? statement.attr("module") : alias.attr("name"));
    import.isVocabulary &= vocabulary::isModule(top);
    import.isSibling |= isRelative || (!vocabulary::isModule(top) && liesIn(directories, top));
  }
  return import;
}

/// `run` is a series of imports with no other statement between.
void orderRun(const std::vector<ImportLines>& run, Lines& lines) {
  const auto sibling = std::ranges::find_if(run, &ImportLines::isSibling);
  if (sibling == run.end()) return;
  std::vector<ImportLines> crossed;
  auto place = lines.begin() + static_cast<ptrdiff_t>(sibling->first);
  for (auto import = sibling; import != run.end(); ++import) {
    const auto conflicts = [&](const ImportLines& other) { return import->conflictsWith(other); };
    if (import->isVocabulary && std::ranges::none_of(crossed, conflicts))
      place = std::rotate(place, lines.begin() + static_cast<ptrdiff_t>(import->first),
                          lines.begin() + static_cast<ptrdiff_t>(import->end));
    else
      crossed.push_back(*import);
  }
}

/// The offsets of the parameters' opening bracket, of the commas between them and of the closing bracket.
/// Empty unless the whole signature is on this line.
std::vector<Py_ssize_t> separatorsOf(const py::Object& line) {
  std::vector<py::Object> tokens;
  try {
    const py::Object readLine = py::import("io").attr("StringIO")(line).attr("readline");
    tokens = py::import("tokenize").attr("generate_tokens")(readLine).items();
  } catch (const py::Error&) {
    return {};
  }
  std::vector<Py_ssize_t> offsets;
  const long operatorType = py::import("token").attr("OP").toLong();
  int depth = 0;
  for (const py::Object& token : tokens) {
    if (token.attr("type").toLong() != operatorType) continue;
    const char mark = token.attr("string").toUtf8().front();
    depth -= llvm::StringRef(")]}").contains(mark) ? 1 : 0;
    if ((depth == 0 && (mark == '(' || mark == ')')) || (depth == 1 && mark == ',' && !offsets.empty()))
      offsets.push_back(token.attr("start")[1].toLong());
    if (depth == 0 && mark == ')') return offsets;
    depth += llvm::StringRef("([{").contains(mark) ? 1 : 0;
  }
  return {};
}

bool hasAnnotation(const py::Object& function) {
  const auto isAnnotated = [](const py::Object& node) {
    return isNode(node, "arg") && !node.attr("annotation").isNone();
  };
  return !function.attr("returns").isNone() ||
         std::ranges::any_of(py::import("ast").attr("walk")(function.attr("args")).items(), isAnnotated);
}

void wrapSignature(std::string& line) {
  const std::string end = endOf(line);
  const py::Object text = py::utf8(line.substr(0, line.size() - end.size()));
  // A comment such as `# noqa` is about the line that it is on.
  if (end.empty() || PyUnicode_GetLength(text.get()) <= kLineLength || line.find('#') != std::string::npos)
    return;
  const std::vector<Py_ssize_t> offsets = separatorsOf(text);
  const auto part = [&](Py_ssize_t from, Py_ssize_t to) {
    return py::Object::own(PyUnicode_Substring(text.get(), from, to)).toUtf8();
  };
  const std::string margin = line.substr(0, line.find_first_not_of(" \t"));
  std::string parameters;
  for (size_t i = 1; i < offsets.size(); ++i)
    if (const std::string one = llvm::StringRef(part(offsets[i - 1] + 1, offsets[i])).trim().str();
        !one.empty())
      parameters += margin + (margin.ends_with('\t') ? "\t" : "    ") + one + "," + end;
  if (parameters.empty()) return;
  line =
      part(0, offsets.front() + 1) + end + parameters + margin + part(offsets.back(), PY_SSIZE_T_MAX) + end;
}

} // namespace

std::string orderImports(const std::string& text, const py::Object& tree,
                         const std::vector<fs::path>& directories) {
  Lines lines = linesOf(text);
  if (lines.empty()) return text;
  // The last line may move, and then needs an end.
  const std::string added = endOf(lines.back()).empty() ? endOf(lines.front()) : "";
  lines.back() += added;
  const std::vector<py::Object> body = tree.attr("body").items();
  const auto lineOf = [&](size_t index, const char* field) {
    return size_t(body[index].attr(field).toLong());
  };
  std::vector<ImportLines> run;
  for (size_t i = 0; i < body.size(); ++i) {
    const size_t above = i == 0 ? 0 : lineOf(i - 1, "end_lineno");
    const size_t start = lineOf(i, "lineno") - 1, end = lineOf(i, "end_lineno");
    const bool sharesLine = above > start || (i + 1 < body.size() && lineOf(i + 1, "lineno") <= end);
    if (sharesLine || (!isNode(body[i], "Import") && !isNode(body[i], "ImportFrom"))) {
      orderRun(std::exchange(run, {}), lines);
      continue;
    }
    ImportLines& import = run.emplace_back(describeImport(body[i], directories));
    import.first = start, import.end = end;
    while (import.first > above && lines[import.first - 1].starts_with('#')) --import.first;
    // The comments that open a file are the file's, and an encoding may be declared on its second line.
    if (i == 0 && import.first <= 1) import.first = start;
  }
  orderRun(run, lines);
  std::string result = llvm::join(lines, "");
  if (!added.empty()) result.resize(result.size() - endOf(lines.back()).size());
  return result;
}

std::string wrapSignatures(const std::string& text, const py::Object& tree) {
  Lines lines = linesOf(text);
  for (const py::Object& node : py::import("ast").attr("walk")(tree).items())
    if ((isNode(node, "FunctionDef") || isNode(node, "AsyncFunctionDef")) && hasAnnotation(node))
      wrapSignature(lines[node.attr("lineno").toLong() - 1]);
  return llvm::join(lines, "");
}

} // namespace hasten::driver
