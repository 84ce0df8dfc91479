#include "kernel/trees.h"

#include "support/fault.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>

namespace hasten::kernel {
namespace {

void forEachPlaced(Node root, llvm::function_ref<void(Node)> visit) {
  for (Nodes pending{root}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (PyDict_GetItemString(Object::take(PyObject_GenericGetDict(node.object().get(), nullptr)).get(),
                             "lineno"))
      visit(node);
    for (const Node child : node.children()) pending.push_back(child);
  }
}

void setLines(Node node, int first, int last) {
  node.object().set("lineno", Object::integer(first));
  node.object().set("end_lineno", Object::integer(last));
}

} // namespace

std::vector<Object> parseStatements(const std::string& text) {
  const Object tree = syntax::parse(text, "<kernel>");
  HASTEN_ASSERT(tree, "the kernel's generated code does not parse: " + text);
  return tree["body"].items();
}

Object statementAt(const std::string& text, Span span) {
  Object statement = parseStatements(text).at(0);
  forEachPlaced(nodeOf(statement), [&](Node node) {
    setLines(node, span.line, span.endLine);
    node.object().set("col_offset", Object::integer(span.column));
    node.object().set("end_col_offset", Object::integer(span.endColumn));
  });
  return statement;
}

Object expressionAt(const std::string& text, Span span) { return statementAt(text, span)["value"]; }

Object callOn(const std::string& name, const Object& value, const std::vector<std::string>& texts,
              Span span) {
  using syntax::makeNode;
  const Object callee =
      makeNode("Name", {Object::string(builtin(name)), Object::import("_ast")["Load"].call()}, span);
  std::vector<Object> arguments{value};
  for (const std::string& text : texts)
    arguments.push_back(makeNode("Constant", {Object::string(text)}, span));
  return makeNode("Call", {callee, Object::list(arguments), Object::list({})}, span);
}

void LineMap::place(const Object& statement, const std::string& file, bool isGenerated) {
  const Span span = nodeOf(statement).span();
  const int shift = lastLine_ + 1 - span.line;
  forEachPlaced(nodeOf(statement), [&](Node node) {
    setLines(node, node.value("lineno").toInt() + shift, node.value("end_lineno").toInt() + shift);
  });
  runs_.push_back({lastLine_ + 1, span.endLine + shift, {file, span.line, isGenerated}});
  lastLine_ = span.endLine + shift;
}

WrittenPlace LineMap::placeOf(int line) const {
  const auto run = std::ranges::lower_bound(runs_, line, {}, &Run::last);
  if (run == runs_.end() || line < run->first) return {.isGenerated = true};
  return {run->start.file, run->start.line + line - run->first, run->start.isGenerated};
}

std::string LineMap::identity() const {
  std::string text;
  for (const Run& run : runs_)
    if (!run.start.isGenerated)
      text += std::to_string(run.first) + " " + std::to_string(run.start.line) + " " + run.start.file + '\0';
  return text;
}

} // namespace hasten::kernel
