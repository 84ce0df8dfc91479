#include "check/inference/trees.h"

#include "syntax/source_file.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

using syntax::Object;

constexpr int kDeepestTest = 20;

/// Takes the exception that `compile` has raised.
Diagnostic takeSyntaxError(const std::string& path) {
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  const Object error = Object::attempt(value);
  Diagnostic found{Code::SyntaxError, path, {1, 0, 1, 0}, "it is nested too deeply for CPython to compile"};
  if (!error || !PyErr_GivenExceptionMatches(error.get(), PyExc_SyntaxError)) {
    if (error && PyErr_GivenExceptionMatches(error.get(), PyExc_ValueError))
      found.message = Object::take(PyObject_Str(error.get())).text();
    return found;
  }
  const auto number = [&](const char* field) {
    return PyLong_Check(error[field].get()) ? error[field].toInt() : 0;
  };
  const std::string text = error["text"].isString() ? error["text"].text() : "";
  // CPython counts characters from 1.
  const auto bytesBefore = [&](int offset) {
    int bytes = 0;
    for (; offset > 1; --offset)
      for (++bytes; bytes < std::ssize(text) && (text[bytes] & 0xC0) == 0x80;) ++bytes;
    return bytes;
  };
  const int line = std::max(1, number("lineno"));
  const int column = bytesBefore(number("offset"));
  const int end = number("end_lineno") == line ? bytesBefore(number("end_offset")) : 0;
  found.span = {line, column, line, std::max(end, column + 1)};
  found.message = Object::take(PyObject_Str(error["msg"].get())).text();
  return found;
}

Object runCompiler(const Object& source, const std::string& path, const char* start, int flags,
                   std::optional<Diagnostic>& error) {
  const syntax::WarningTrap trap;
  const Object arguments = Object::tuple(
      {source, Object::path(path), Object::string(start), Object::integer(flags), Object::boolean(true)});
  // A tree has no cycles, so the collector would only waste time on it, now or later.
  const bool wasCollecting = PyGC_Disable();
  PyObject* result = PyObject_CallObject(Object::import("builtins")["compile"].get(), arguments.get());
  if (!result)
    error = takeSyntaxError(path);
  else if (flags == PyCF_ONLY_AST)
    Object::import("gc")["freeze"].call();
  if (wasCollecting) PyGC_Enable();
  return Object::attempt(result);
}

std::optional<bool> holds(Kind comparison, std::strong_ordering order) {
  switch (comparison) {
  case Kind::Eq: return order == 0;
  case Kind::NotEq: return order != 0;
  case Kind::Lt: return order < 0;
  case Kind::LtE: return order <= 0;
  case Kind::Gt: return order > 0;
  case Kind::GtE: return order >= 0;
  default: return std::nullopt;
  }
}

std::optional<std::string> platformValue(Node expression) {
  if (!expression.is(Kind::Attribute)) return std::nullopt;
  const std::string name = spell(expression);
  if (name == "sys.platform" || name == "_sys.platform") return Py_GetPlatform();
  return name == "os.name" || name == "_os.name" ? std::optional<std::string>("posix") : std::nullopt;
}

std::optional<bool> versionTruth(Node left, Kind comparison, Node right) {
  std::vector<long long> actual{PY_MAJOR_VERSION, PY_MINOR_VERSION, PY_MICRO_VERSION, 0};
  Nodes items = right.is(Kind::Tuple) ? right.list("elts") : Nodes{right};
  const bool isPart = left.is(Kind::Subscript);
  if (spell(isPart ? left["value"] : left) != "sys.version_info") return std::nullopt;
  if (isPart) {
    const Node index = left["slice"];
    const bool isPrefix = index.is(Kind::Slice) && !index["lower"];
    const auto length = isPrefix                   ? integerValue(index["upper"])
                        : integerValue(index) == 0 ? std::optional(1LL)
                                                   : std::nullopt;
    if (!length || *length < 1 || *length > 3) return std::nullopt;
    actual.resize(*length);
  }
  std::vector<long long> wanted;
  for (Node item : items) {
    if (!integerValue(item)) return std::nullopt;
    wanted.push_back(*integerValue(item));
  }
  return holds(comparison, actual <=> wanted);
}

std::optional<bool> truthAtDepth(Node test, int depth) {
  if (depth > kDeepestTest) return std::nullopt;
  switch (test.kind()) {
  case Kind::Name:
  case Kind::Attribute:
    return isOneOf(lastName(test), "TYPE_CHECKING MYPY") ? std::optional(true) : std::nullopt;
  case Kind::UnaryOp: {
    const auto inner = test["op"].is(Kind::Not) ? truthAtDepth(test["operand"], depth + 1) : std::nullopt;
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  case Kind::BoolOp: {
    const bool decisive = test["op"].is(Kind::Or);
    bool isKnown = true;
    for (Node value : test.list("values")) {
      const auto truth = truthAtDepth(value, depth + 1);
      if (truth == decisive) return decisive;
      isKnown &= truth.has_value();
    }
    return isKnown ? std::optional(!decisive) : std::nullopt;
  }
  case Kind::Call: {
    const Node callee = test["func"];
    if (!callee.is(Kind::Attribute) || callee.name("attr") != "startswith") return std::nullopt;
    const auto platform = platformValue(callee["value"]);
    const Nodes arguments = test.list("args");
    if (!platform || arguments.size() != 1 || !arguments[0].isString()) return std::nullopt;
    return platform->starts_with(*stringValue(arguments[0]));
  }
  case Kind::Compare: {
    const Node left = test["left"];
    if (!left.is(Kind::Attribute, Kind::Subscript)) return std::nullopt;
    const Nodes comparisons = test.list("ops");
    if (comparisons.size() != 1) return std::nullopt;
    const Node right = test.list("comparators")[0];
    if (const auto platform = platformValue(left); platform && right.isString())
      return holds(comparisons[0].kind(), *platform <=> *stringValue(right));
    return versionTruth(left, comparisons[0].kind(), right);
  }
  default: return std::nullopt;
  }
}

std::string spellAtDepth(Node expression, int depth) {
  if (expression.is(Kind::Name)) return expression.name("id");
  if (depth > 5 || !expression.is(Kind::Attribute, Kind::Call, Kind::Subscript)) return "";
  const std::string base = spellAtDepth(expression[expression.is(Kind::Call) ? "func" : "value"], depth + 1);
  if (base.empty()) return "";
  if (expression.is(Kind::Attribute)) return base + "." + expression.name("attr");
  if (expression.is(Kind::Call)) return base + (expression.children().size() == 1 ? "()" : "(...)");
  const Node index = expression["slice"];
  const auto number = integerValue(index);
  return base + "[" +
         (number                 ? std::to_string(*number)
          : index.is(Kind::Name) ? index.name("id")
                                 : "...") +
         "]";
}

} // namespace

Object parseText(const std::string& text, const std::string& path, const char* start,
                 std::optional<Diagnostic>& error) {
  return runCompiler(Object::bytes(text), path, start, PyCF_ONLY_AST, error);
}

std::optional<Diagnostic> compileError(const Module& module) {
  std::optional<Diagnostic> error;
  if (runCompiler(module.tree, module.path, "exec", 0, error)) return std::nullopt;
  // Only the text gives the error exactly as running the file would.
  error.reset();
  runCompiler(Object::bytes(module.text), module.path, "exec", 0, error);
  return error;
}

std::set<int> ignoredLinesOf(const Module& module) {
  std::set<int> lines;
  const std::string_view text = module.text;
  const auto afterBlanks = [&](size_t at) {
    return std::min(text.find_first_not_of(" \t", at), text.size());
  };
  int line = 1;
  bool hasCode = false;
  for (size_t at = 0, start = 0; at < text.size(); ++at) {
    if (text[at] == '\n') {
      const size_t first = afterBlanks(start);
      hasCode |= first < at && text[first] != '#' && text[first] != '\r';
      ++line;
      start = at + 1;
    } else if (text[at] == '#' && text.substr(afterBlanks(at + 1)).starts_with("type:")) {
      if (!text.substr(afterBlanks(afterBlanks(at + 1) + std::string_view("type:").size()))
               .starts_with("ignore"))
        continue;
      lines.insert(!hasCode && afterBlanks(start) == at ? 0 : line);
    }
  }
  return lines;
}

std::optional<bool> staticTruth(Node test) { return truthAtDepth(test, 0); }

std::string lastName(Node expression) {
  if (expression.is(Kind::Call)) expression = expression["func"];
  return expression.is(Kind::Name)        ? expression.name("id")
         : expression.is(Kind::Attribute) ? expression.name("attr")
                                          : "";
}

std::string spell(Node expression) { return spellAtDepth(expression, 0); }

std::optional<long long> integerValue(Node expression) {
  const bool isNegated = expression.is(Kind::UnaryOp) && expression["op"].is(Kind::USub);
  if (isNegated) expression = expression["operand"];
  if (!expression.is(Kind::Constant)) return std::nullopt;
  const Object value = expression.value("value");
  if (!PyLong_CheckExact(value.get())) return std::nullopt;
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(value.get(), &overflow);
  return overflow ? std::nullopt : std::optional(isNegated ? -number : number);
}

std::optional<std::string> stringValue(Node expression) {
  return expression.isString() ? std::optional(expression.value("value").text()) : std::nullopt;
}

bool isNone(Node expression) {
  return expression.is(Kind::Constant) && expression.value("value").get() == Py_None;
}

bool isEllipsis(Node expression) {
  return expression.is(Kind::Constant) && expression.value("value").get() == Py_Ellipsis;
}

Nodes subscriptItems(Node subscript) {
  const Node index = subscript["slice"];
  return index.is(Kind::Tuple) ? index.list("elts") : Nodes{index};
}

Node keywordOf(Node call, std::string_view name) {
  if (!call.is(Kind::Call, Kind::ClassDef)) return {};
  for (Node keyword : call.list("keywords"))
    if (keyword.name("arg") == name) return keyword["value"];
  return {};
}

bool hasFlag(Node call, std::string_view name, bool value) {
  const Node given = keywordOf(call, name);
  return given.is(Kind::Constant) && given.value("value").get() == (value ? Py_True : Py_False);
}

std::vector<Parameter> declaredParameters(Node function) {
  const Node arguments = function["args"];
  std::vector<Parameter> parameters;
  const auto add = [&](Node node, Parameter::Kind kind) {
    if (node) parameters.push_back({.name = node.name("arg"), .kind = kind, .node = node});
  };
  for (Node node : arguments.list("posonlyargs")) add(node, Parameter::Kind::PositionalOnly);
  for (Node node : arguments.list("args")) add(node, Parameter::Kind::Plain);
  for (size_t i = parameters.size() - arguments.list("defaults").size(); i < parameters.size(); ++i)
    parameters[i].hasDefault = true;
  add(arguments["vararg"], Parameter::Kind::Rest);
  const Nodes defaults = arguments.list("kw_defaults");
  auto value = defaults.begin();
  for (Node node : arguments.list("kwonlyargs")) {
    add(node, Parameter::Kind::KeywordOnly);
    parameters.back().hasDefault = bool(*value++);
  }
  add(arguments["kwarg"], Parameter::Kind::Keywords);
  return parameters;
}

bool isPlaceholder(const Nodes& body) {
  return std::ranges::all_of(body, [](Node statement) {
    return statement.is(Kind::Pass) || (statement.is(Kind::Expr) && statement["value"].is(Kind::Constant));
  });
}

bool isDunder(std::string_view name) {
  return name.size() > 4 && name.starts_with("__") && name.ends_with("__");
}

bool isOneOf(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (size_t at = 0; (at = list.find(word, at)) != std::string_view::npos; ++at) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

} // namespace hasten::check::inference
