#include "torch/region.h"

namespace hasten::torch {
namespace {

struct OperatorMethods {
  std::string_view symbol, method, reflected;
  PyObject* (*arithmetic)(PyObject*, PyObject*);
  bool isComparison;
};

/// Those with no method in the table of operations are for sizes and factors.
constexpr OperatorMethods kOperatorMethods[] = {
    {"+", "__add__", "__radd__", PyNumber_Add},
    {"-", "__sub__", "__rsub__", PyNumber_Subtract},
    {"*", "__mul__", "__rmul__", PyNumber_Multiply},
    {"/", "__truediv__", "__rtruediv__", PyNumber_TrueDivide},
    {"//", "__floordiv__", "__rfloordiv__", PyNumber_FloorDivide},
    {"**", "__pow__", "__rpow__", [](PyObject* a, PyObject* b) { return PyNumber_Power(a, b, Py_None); }},
    {"@", "__matmul__", "__rmatmul__"},
    {"&", "__and__", "__rand__"},
    {"|", "__or__", "__ror__"},
    {"<", "__lt__", "__gt__", nullptr, true},
    {"<=", "__le__", "__ge__", nullptr, true},
    {">", "__gt__", "__lt__", nullptr, true},
    {">=", "__ge__", "__le__", nullptr, true},
    {"==", "__eq__", "__eq__", nullptr, true},
    {"!=", "__ne__", "__ne__", nullptr, true},
    {"neg", "__neg__", "", [](PyObject* a, PyObject*) { return PyNumber_Negative(a); }},
    {"invert", "__invert__"},
};

/// Each function says whether the region may still hit. If not, there may be an exception.
class RegionReader {
public:
  explicit RegionReader(Region& region) : region_(region) {}

  bool readNode(PyObject* tuple) {
    const char* kind = nullptr;
    PyObject *a = nullptr, *b = nullptr, *c = nullptr;
    if (!PyArg_ParseTuple(tuple, "sO|OO", &kind, &a, &b, &c)) return false;
    Node node;
    if (!readParts(node, kind, a, b, c)) return false;
    region_.nodes.push_back(std::move(node));
    return true;
  }

  bool readIndices(PyObject* tuple, std::vector<int>& indices) {
    if (!tuple || !PyTuple_Check(tuple)) return malformed();
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); ++i)
      if (!readIndex(PyTuple_GET_ITEM(tuple, i), indices)) return false;
    return true;
  }

private:
  using enum Node::Kind;

  static bool malformed() {
    PyErr_SetString(PyExc_ValueError, "a node of the region is malformed");
    return false;
  }

  static bool readText(PyObject* object, std::string_view& text) {
    const char* bytes = object ? PyUnicode_AsUTF8(object) : nullptr;
    if (bytes) text = bytes;
    return bytes || malformed();
  }

  bool readIndex(PyObject* object, std::vector<int>& indices) {
    const int64_t index = Value::exactInt(object).value_or(-1);
    if (index < 0 || index >= std::ssize(region_.nodes)) return malformed();
    if (region_.nodes[index].kind == Unused) return false;
    indices.push_back(static_cast<int>(index));
    ++region_.nodes[index].uses;
    return true;
  }

  bool readParts(Node& node, std::string_view kind, PyObject* a, PyObject* b, PyObject* c) {
    if (kind == "leaf") {
      const int64_t leaf = Value::exactInt(a).value_or(-1);
      node = {.kind = Leaf, .leaf = static_cast<size_t>(leaf)};
      region_.leaves = std::max(region_.leaves, node.leaf + 1);
      return leaf >= 0 || malformed();
    }
    if (kind == "constant") {
      node = {.kind = Constant, .object = a};
      return true;
    }
    if (kind == "tuple") {
      node.kind = Tuple;
      return readIndices(a, node.inputs);
    }
    if (kind == "attribute") {
      node = {.kind = Attribute, .object = b};
      std::string_view name;
      if (!readIndex(a, node.inputs) || !readText(b, name)) return false;
      node.members = findCandidates(Spelling::Kind::Attribute, name, node.inputs);
      return true;
    }
    if (kind == "item") {
      node.kind = Item;
      if (!readIndex(a, node.inputs) || !readIndex(b, node.inputs)) return false;
      node.members = findCandidates(Spelling::Kind::Method, "__getitem__", node.inputs);
      return true;
    }
    if (kind == "unary" || kind == "binary")
      return readIndex(b, node.inputs) && (kind == "unary" || readIndex(c, node.inputs)) &&
             readOperator(node, a);
    return kind == "call" && readIndex(a, node.inputs) && readIndices(b, node.inputs) && readCall(node, c);
  }

  static bool readOperator(Node& node, PyObject* symbolObject) {
    std::string_view symbol;
    if (!readText(symbolObject, symbol)) return false;
    const auto* found = std::ranges::find(kOperatorMethods, symbol, &OperatorMethods::symbol);
    if (found == std::end(kOperatorMethods)) return false;
    if (node.inputs.size() != (found->reflected.empty() ? 1 : 2)) return malformed();
    node.kind = Operator;
    node.arithmetic = found->arithmetic;
    node.isComparison = found->isComparison;
    node.members = findCandidates(Spelling::Kind::Method, found->method, node.inputs);
    if (node.inputs.size() == 2)
      node.others = findCandidates(Spelling::Kind::Method, found->reflected,
                                   std::array{node.inputs[1], node.inputs[0]});
    return true;
  }

  bool readCall(Node& node, PyObject* names) {
    if (!names || !PyTuple_Check(names) || PyTuple_GET_SIZE(names) >= std::ssize(node.inputs))
      return malformed();
    std::vector<std::string> keywords;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); ++i) {
      std::string_view keyword;
      if (!readText(PyTuple_GET_ITEM(names, i), keyword)) return false;
      keywords.emplace_back(keyword);
    }
    node.kind = Call;
    std::string_view name;
    if (Node& callee = region_.nodes[node.inputs[0]]; callee.kind == Attribute) {
      if (callee.uses != 1) return false;
      callee.kind = Unused;
      node.kind = MemberCall;
      node.object = callee.object;
      node.inputs[0] = std::exchange(callee.inputs, {})[0];
      name = PyUnicode_AsUTF8(node.object);
      node.members = findCandidates(Spelling::Kind::Method, name, node.inputs, keywords);
    }
    node.others = findCandidates(Spelling::Kind::Function, name, std::span(node.inputs).subspan(1), keywords);
    return !node.members.empty() || !node.others.empty();
  }

  Region& region_;
};

} // namespace

std::unique_ptr<Region> prepareRegion(PyObject* nodes, PyObject* outputs) {
  auto region = std::make_unique<Region>();
  region->source = Py_NewRef(nodes);
  RegionReader reader(*region);
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(nodes); ++i)
    if (!reader.readNode(PyTuple_GET_ITEM(nodes, i))) return nullptr;
  return reader.readIndices(outputs, region->outputs) ? std::move(region) : nullptr;
}

} // namespace hasten::torch
