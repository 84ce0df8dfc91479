#include "syntax/trees.h"

#include "support/fault.h"
#include "syntax/source_file.h"

namespace hasten::syntax {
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
  const Object tree = parse(text, "<generated>");
  HASTEN_ASSERT(tree, "generated code does not parse: " + text);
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

std::string quoted(const std::string& text) {
  return Object::take(PyObject_ASCII(Object::string(text).get())).text();
}

void shiftLines(Node root, int count) {
  forEachPlaced(root, [&](Node node) {
    setLines(node, node.value("lineno").toInt() + count, node.value("end_lineno").toInt() + count);
  });
}

void replaceChildren(Node node, llvm::function_ref<Object(Node)> rewrite) {
  const auto isNode = [](const Object& value) {
    return PyType_HasFeature(Py_TYPE(value.get()), Py_TPFLAGS_HEAPTYPE) != 0;
  };
  for (const std::string& field : node.value("_fields").texts()) {
    const Object value = node.value(field.c_str());
    if (isNode(value)) node.object().set(field.c_str(), rewrite(nodeOf(value)));
    if (!PyList_Check(value.get())) continue;
    std::vector<Object> items = value.items();
    for (Object& item : items)
      if (isNode(item)) item = rewrite(nodeOf(item));
    node.object().set(field.c_str(), Object::list(items));
  }
}

} // namespace hasten::syntax
