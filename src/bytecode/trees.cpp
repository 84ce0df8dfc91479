#include "bytecode/trees.h"

#include "bytecode/fact.h"

#include <cmath>

namespace hasten::bytecode {
namespace {

/// Outside a Constant, only the nodes among a field's values have heap types.
bool holdsNode(const Object& value) { return PyType_HasFeature(Py_TYPE(value.get()), Py_TPFLAGS_HEAPTYPE); }

bool isNegative(const Object& value) {
  if (PyFloat_Check(value.get())) return std::signbit(PyFloat_AS_DOUBLE(value.get()));
  return PyLong_Check(value.get()) && PyObject_RichCompareBool(value.get(), Py_False, Py_LT) == 1;
}

} // namespace

void replaceIn(Node owner, const char* field, Replacer replacer) {
  const auto replaced = [&](const Object& value) {
    const Object replacement = holdsNode(value) ? replacer(Node(value.get())) : Object();
    return replacement ? replacement : value;
  };
  const Object value = owner.value(field);
  if (!PyList_Check(value.get())) return owner.object().set(field, replaced(value));
  std::vector<Object> items = value.items();
  for (Object& item : items) item = replaced(item);
  owner.object().set(field, Object::list(items));
}

void replaceChildren(Node owner, Replacer replacer) {
  if (owner.is(Kind::Constant)) return;
  for (const std::string& field : owner.value("_fields").texts()) replaceIn(owner, field.c_str(), replacer);
}

Object copyTree(Node node, std::optional<Span> span, Replacer replacer) {
  if (const Object replacement = replacer ? replacer(node) : Object()) return replacement;
  if (!node.value("_fields").isTrue()) return node.object();
  std::vector<Object> fields;
  for (const std::string& field : node.value("_fields").texts()) fields.push_back(node.value(field.c_str()));
  const Object copy =
      node.value("_attributes").isTrue()
          ? syntax::makeNode(Py_TYPE(node.object().get())->tp_name, fields, span ? *span : node.span())
          : node.value("__class__").call(fields);
  replaceChildren(Node(copy.get()), [&](Node child) { return copyTree(child, span, replacer); });
  return copy;
}

void forEachNode(Node node, llvm::function_ref<void(Node)> visit) {
  visit(node);
  for (const Node child : node.children()) forEachNode(child, visit);
}

Object makeMark(const char* type) { return Object::import("_ast")[type].call(); }

Object makeName(const std::string& name, const char* context, Span span) {
  return syntax::makeNode("Name", {Object::string(name), makeMark(context)}, span);
}

Object makeConstant(const Object& value, Span span) {
  if (!isNegative(value)) return syntax::makeNode("Constant", {value}, span);
  // As the parser has it, so that the tree's text has the brackets that `(-1) ** n` needs.
  const Object magnitude = makeConstant(Object::take(PyNumber_Negative(value.get())), span);
  return syntax::makeNode("UnaryOp", {makeMark("USub"), magnitude}, span);
}

} // namespace hasten::bytecode
