#include "syntax/node.h"

#include <algorithm>
#include <unordered_map>

namespace hasten::syntax {
namespace {

Kind kindOf(PyObject* node) {
  static const std::unordered_map<std::string_view, Kind> kinds = {
#define NODE(Name) {#Name, Kind::Name},
#include "syntax/nodes.def"
#undef NODE
  };
  auto found = kinds.find(Py_TYPE(node)->tp_name);
  return found == kinds.end() ? Kind::Other : found->second;
}

/// Outside a Constant, a field holds nodes, names, flags and None; only the nodes have heap types.
void addIfNode(Nodes& nodes, PyObject* field) {
  if (PyType_HasFeature(Py_TYPE(field), Py_TPFLAGS_HEAPTYPE)) nodes.emplace_back(field);
}

} // namespace

Node::Node(PyObject* pointer) {
  if (pointer == Py_None) return;
  pointer_ = pointer;
  kind_ = kindOf(pointer);
}

Span Node::span() const {
  return {value("lineno").toInt(), value("col_offset").toInt(), value("end_lineno").toInt(),
          value("end_col_offset").toInt()};
}

Nodes Node::list(const char* field) const {
  Nodes nodes;
  for (const Object& item : value(field).items()) nodes.emplace_back(item.get());
  return nodes;
}

std::string Node::name(const char* field) const {
  Object identifier = value(field);
  return identifier.isString() ? identifier.text() : std::string();
}

Nodes Node::children() const {
  Nodes nodes;
  if (is(Kind::Constant)) return nodes;
  Object fields = Object::take(PyObject_GenericGetDict(pointer_, nullptr));
  PyObject* field = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(fields.get(), &position, nullptr, &field);) {
    addIfNode(nodes, field);
    if (!PyList_Check(field)) continue;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(field); ++i) addIfNode(nodes, PyList_GET_ITEM(field, i));
  }
  return nodes;
}

bool isLazyImport(Node statement) { return kPythonVersion >= 315 && statement.value("is_lazy").isTrue(); }

bool hasStarred(const Nodes& nodes) {
  return std::ranges::any_of(nodes, [](Node node) { return node.is(Kind::Starred); });
}

Node docstringOf(const Nodes& body) {
  return !body.empty() && body[0].is(Kind::Expr) && body[0]["value"].isString() ? body[0]["value"] : Node();
}

Nodes targetsOf(Node assignment) {
  return assignment.is(Kind::Assign) ? assignment.list("targets") : Nodes{assignment["target"]};
}

Nodes parametersOf(Node function) {
  Node arguments = function["args"];
  Nodes parameters;
  for (const char* group : {"posonlyargs", "args", "kwonlyargs"})
    for (Node parameter : arguments.list(group)) parameters.push_back(parameter);
  for (const char* collector : {"vararg", "kwarg"})
    if (Node parameter = arguments[collector]) parameters.push_back(parameter);
  return parameters;
}

} // namespace hasten::syntax
