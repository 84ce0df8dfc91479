#include "syntax/source_file.h"

#include "support/fault.h"
#include "syntax/folding.h"

#include <marshal.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace hasten::syntax {
namespace {

Object callCompile(const Object& source, const std::string& path, int flags) {
  return Object::import("builtins")["compile"].tryCall(
      {source, Object::path(path), Object::string("exec"), Object::integer(flags), Object::boolean(true)});
}

/// Equal for frozensets whose items are equal and of the same types. Marshal sorts the items, and this
/// version of its format does not depend on their identity.
std::string keyOfSet(const Object& frozenSet) {
  return Object::take(PyMarshal_WriteObjectToString(frozenSet.get(), 2)).text();
}

} // namespace

std::optional<std::string> readFile(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  std::ifstream stream(path, std::ios::binary);
  if (!stream) return std::nullopt;
  std::ostringstream content;
  content << stream.rdbuf();
  return std::move(content).str();
}

Object parse(const std::string& content, const std::string& path) {
  return callCompile(Object::bytes(content), path, PyCF_ONLY_AST);
}

Object compile(const Object& tree, const std::string& path) { return callCompile(tree, path, 0); }

WarningTrap::WarningTrap() {
  Object warnings = Object::import("warnings");
  manager_ = warnings["catch_warnings"].call({}, {{"record", Object::boolean(true)}});
  caught_ = manager_["__enter__"].call();
  warnings["simplefilter"].call({Object::string("always")});
}

WarningTrap::~WarningTrap() {
  Object::attempt(PyObject_CallMethod(manager_.get(), "__exit__", "OOO", Py_None, Py_None, Py_None));
}

Object makeNode(const char* type, const std::vector<Object>& fields, Span span) {
  return Object::import("_ast")[type].call(fields, {{"lineno", Object::integer(span.line)},
                                                    {"col_offset", Object::integer(span.column)},
                                                    {"end_lineno", Object::integer(span.endLine)},
                                                    {"end_col_offset", Object::integer(span.endColumn)}});
}

bool isFutureImport(Node statement) {
  return statement.is(Kind::ImportFrom) && statement.name("module") == "__future__" &&
         !statement.value("level").isTrue();
}

std::string postponedAnnotation(Node annotation) {
  // Only CPython's compiler knows the exact spelling, so it gets a module with just this annotation.
  WarningTrap trap;
  Object tree = parse("x: x", "");
  Node(tree.get()).list("body")[0].object().set("annotation", annotation.object());
  Object code = callCompile(tree, "", CO_FUTURE_ANNOTATIONS);
  // What a postponed annotation cannot hold, such as `:=`, is still legal in an evaluated one.
  return code ? code["co_consts"].items().at(0).text() : "...";
}

std::string annotationText(Node annotation) {
  auto joined = [](const Nodes& items) {
    std::string text;
    for (Node item : items) text += (text.empty() ? "" : ", ") + annotationText(item);
    return text;
  };
  if (!annotation) return {};
  if (annotation.is(Kind::Name)) return annotation.name("id");
  if (annotation.isString()) return annotation.name("value");
  if (annotation.is(Kind::Constant) && annotation.value("value").get() == Py_None) return "None";
  if (annotation.is(Kind::BinOp) && annotation["op"].is(Kind::BitOr))
    return annotationText(annotation["left"]) + " | " + annotationText(annotation["right"]);
  if (annotation.is(Kind::Subscript)) {
    Node index = annotation["slice"];
    bool isSeveral = index.is(Kind::Tuple) && index.list("elts").size() > 1;
    return annotationText(annotation["value"]) + "[" + joined(isSeveral ? index.list("elts") : Nodes{index}) +
           "]";
  }
  return postponedAnnotation(annotation);
}

std::unique_ptr<SourceFile> SourceFile::load(const std::string& content, const std::string& path) {
  WarningTrap trap;
  const Object tree = parse(content, path);
  std::unique_ptr<SourceFile> file = tree ? ofTree(tree, path) : nullptr;
  if (file) file->warns |= trap.caughtAny();
  return file;
}

std::unique_ptr<SourceFile> SourceFile::ofTree(const Object& tree, const std::string& path) {
  auto file = std::make_unique<SourceFile>();
  WarningTrap trap;
  file->path = path;
  file->tree = tree;
  file->code = compile(tree, path);
  if (!file->code) return nullptr;
  file->warns = trap.caughtAny();
  file->postponesAnnotations = (file->code["co_flags"].toInt() & CO_FUTURE_ANNOTATIONS) != 0;
  try {
    file->scopes = std::make_unique<Scopes>(file->root(), file->postponesAnnotations);
  } catch (const NestedTooDeeply& nested) {
    file->tooDeepAt = nested.line;
    file->tree = parse("", path);
    file->scopes = std::make_unique<Scopes>(file->root(), false);
  }
  Folder folder;
  for (Node display : file->scopes->setDisplays)
    if (Object items = folder.foldAll(display.list("elts")))
      file->setSpellings_.try_emplace(keyOfSet(Object::take(PyFrozenSet_New(items.get()))), items);
  return file;
}

Object SourceFile::firstSpelling(const Object& frozenSet) const {
  auto found = setSpellings_.find(keyOfSet(frozenSet));
  return found != setSpellings_.end() ? found->second : Object::tuple(frozenSet.items());
}

} // namespace hasten::syntax
