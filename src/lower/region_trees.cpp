#include "lower/region_trees.h"

#include "runtime/region_constants.h"

#include <marshal.h>

#include <algorithm>

namespace hasten::lower {

using syntax::Kind;
using syntax::Node;
using syntax::Nodes;
using syntax::Object;

namespace {

bool isRegionConstant(const Object& value) {
  PyObject* object = value.get();
  if (PyTuple_CheckExact(object)) return std::ranges::all_of(value.items(), isRegionConstant);
  return object == Py_None || PyLong_Check(object) || PyFloat_Check(object) || PyUnicode_Check(object);
}

Object nodeNumber(size_t index) { return Object::integer(static_cast<long long>(index)); }
std::string nodeName(size_t index) { return "%" + std::to_string(index); }

} // namespace

std::string_view spellingOfOperator(Node op) {
  static const std::map<Kind, std::string_view> kSpellings = {
      {Kind::Add, "+"},     {Kind::Sub, "-"},        {Kind::Mult, "*"},   {Kind::Div, "/"},
      {Kind::Mod, "%"},     {Kind::FloorDiv, "//"},  {Kind::Pow, "**"},   {Kind::MatMult, "@"},
      {Kind::BitAnd, "&"},  {Kind::BitOr, "|"},      {Kind::BitXor, "^"}, {Kind::LShift, "<<"},
      {Kind::RShift, ">>"}, {Kind::Lt, "<"},         {Kind::LtE, "<="},   {Kind::Eq, "=="},
      {Kind::NotEq, "!="},  {Kind::Gt, ">"},         {Kind::GtE, ">="},   {Kind::USub, "neg"},
      {Kind::UAdd, "pos"},  {Kind::Invert, "invert"}};
  const auto found = kSpellings.find(op.kind());
  return found == kSpellings.end() ? "" : found->second;
}

const std::vector<std::string>& RegionRules::listed(const std::string& key) const {
  static const std::vector<std::string> kNone;
  const auto found = plugin.regions.find(key);
  return found == plugin.regions.end() ? kNone : found->second;
}

bool RegionRules::lists(const std::string& key, std::string_view word) const {
  return !word.empty() && std::ranges::count(listed(key), word) != 0;
}

Object RegionRules::constantOf(Node expression) {
  Object value = folder_.fold(expression);
  return value && isRegionConstant(value) ? value : Object();
}

std::optional<size_t> RegionRules::operationsIn(Node expression) {
  if (const auto known = counts_.find(expression); known != counts_.end()) return known->second;
  const std::optional<size_t> found = count(expression);
  return counts_[expression] = found;
}

std::optional<size_t> RegionRules::countAll(const Nodes& expressions, size_t own) {
  for (const Node expression : expressions) {
    const std::optional<size_t> more = operationsIn(expression);
    if (!more) return std::nullopt;
    own += *more;
  }
  return own;
}

std::optional<size_t> RegionRules::countOperator(Node op, const Nodes& operands) {
  const auto isNoNumber = [](Node operand) { return operand.isString() || operand.is(Kind::Tuple); };
  if (!lists("operators", spellingOfOperator(op)) || std::ranges::any_of(operands, isNoNumber))
    return std::nullopt;
  return countAll(operands, 1);
}

std::optional<size_t> RegionRules::countCall(Node call) {
  const Node callee = call["func"];
  Nodes parts = call.list("args");
  for (const Node keyword : call.list("keywords")) {
    if (keyword.name("arg").empty()) return std::nullopt;
    parts.push_back(keyword["value"]);
  }
  if (callee.is(Kind::Name)) return lists("functions", callee.name("id")) ? countAll(parts, 1) : std::nullopt;
  if (!callee.is(Kind::Attribute)) return std::nullopt;
  const std::string name = callee.name("attr");
  parts.push_back(callee["value"]);
  const bool isListed =
      lists("methods", name) || (lists("functions", name) && operationsIn(parts.back()) == 0);
  return isListed ? countAll(parts, 1) : std::nullopt;
}

std::optional<size_t> RegionRules::count(Node expression) {
  if (folder_.fold(expression)) return constantOf(expression) ? std::optional<size_t>(0) : std::nullopt;
  if (expression.is(Kind::Name, Kind::Attribute, Kind::Subscript, Kind::Tuple) &&
      !expression["ctx"].is(Kind::Load))
    return std::nullopt;
  switch (expression.kind()) {
  case Kind::Name: return 0;
  case Kind::Tuple: return countAll(expression.list("elts"), 0);
  case Kind::Attribute: {
    const std::optional<size_t> inner = operationsIn(expression["value"]);
    return inner == 0 || lists("attributes", expression.name("attr")) ? inner : std::nullopt;
  }
  case Kind::Subscript: {
    const Node owner = expression["value"];
    const Node key = expression["slice"];
    if (!key.is(Kind::Name) && !constantOf(key)) return std::nullopt;
    // As in `(x @ w).shape[0]`.
    return operationsIn(owner) == 0 || owner.is(Kind::Attribute) ? operationsIn(owner) : std::nullopt;
  }
  case Kind::UnaryOp: return countOperator(expression["op"], {expression["operand"]});
  case Kind::BinOp: return countOperator(expression["op"], {expression["left"], expression["right"]});
  case Kind::Compare:
    if (expression.list("ops").size() != 1) return std::nullopt;
    return countOperator(expression.list("ops")[0], {expression["left"], expression.list("comparators")[0]});
  case Kind::Call: return countCall(expression);
  default: return std::nullopt;
  }
}

size_t RegionWriter::addNode(const char* kind, std::vector<Object> fields, const std::string& text) {
  fields.insert(fields.begin(), Object::string(kind));
  region_.listing += nodeName(nodes_.size()) + " = " + text + "\n";
  nodes_.push_back(Object::tuple(fields));
  return nodes_.size() - 1;
}

size_t RegionWriter::addName(const std::string& name) {
  if (const auto known = named_.find(name); known != named_.end()) return known->second;
  region_.leaves.push_back(name);
  return named_[name] = addNode("leaf", {nodeNumber(region_.leaves.size() - 1)}, name);
}

size_t RegionWriter::addCall(Node call) {
  const size_t callee = add(call["func"]);
  std::vector<Object> arguments;
  std::vector<Object> keywords;
  std::string text;
  const auto addArgument = [&](Node value, const std::string& label) {
    const size_t index = add(value);
    text += (arguments.empty() ? "" : ", ") + label + nodeName(index);
    arguments.push_back(nodeNumber(index));
  };
  for (const Node argument : call.list("args")) addArgument(argument, "");
  for (const Node keyword : call.list("keywords")) {
    keywords.push_back(keyword.value("arg"));
    addArgument(keyword["value"], keyword.name("arg") + "=");
  }
  return addNode("call", {nodeNumber(callee), Object::tuple(arguments), Object::tuple(keywords)},
                 nodeName(callee) + "(" + text + ")");
}

size_t RegionWriter::add(Node expression) {
  if (const Object value = rules_.constantOf(expression)) {
    // An int can be too long to show.
    const Object shown = Object::attempt(PyObject_ASCII(value.get()));
    return addNode("constant", {value}, shown ? shown.text() : "...");
  }
  const auto addBinary = [&](Node op, Node leftNode, Node rightNode) {
    const size_t left = add(leftNode);
    const size_t right = add(rightNode);
    const std::string spelling(spellingOfOperator(op));
    return addNode("binary", {Object::string(spelling), nodeNumber(left), nodeNumber(right)},
                   nodeName(left) + " " + spelling + " " + nodeName(right));
  };
  switch (expression.kind()) {
  case Kind::Name: return addName(region_.scope->mangle(expression.name("id")));
  case Kind::Tuple: {
    std::vector<Object> items;
    std::string text;
    for (const Node item : expression.list("elts")) {
      const size_t index = add(item);
      items.push_back(nodeNumber(index));
      text += nodeName(index) + ",";
    }
    return addNode("tuple", {Object::tuple(items)}, "(" + text + ")");
  }
  case Kind::Attribute: {
    const size_t owner = add(expression["value"]);
    const std::string name = region_.scope->mangle(expression.name("attr"));
    return addNode("attribute", {nodeNumber(owner), Object::string(name)}, nodeName(owner) + "." + name);
  }
  case Kind::Subscript: {
    const size_t owner = add(expression["value"]);
    const size_t key = add(expression["slice"]);
    return addNode("item", {nodeNumber(owner), nodeNumber(key)}, nodeName(owner) + "[" + nodeName(key) + "]");
  }
  case Kind::UnaryOp: {
    const size_t operand = add(expression["operand"]);
    const std::string spelling(spellingOfOperator(expression["op"]));
    return addNode("unary", {Object::string(spelling), nodeNumber(operand)},
                   spelling + " " + nodeName(operand));
  }
  case Kind::BinOp: return addBinary(expression["op"], expression["left"], expression["right"]);
  case Kind::Compare:
    return addBinary(expression.list("ops")[0], expression["left"], expression.list("comparators")[0]);
  default: return addCall(expression);
  }
}

void RegionWriter::addOutput(Node expression, const std::string& target) {
  region_.operationCount += rules_.operationsIn(expression).value_or(0);
  const size_t node = add(expression);
  // Nothing can see a value whose name is assigned again within the run.
  if (const auto earlier = std::ranges::find(region_.targets, target); earlier != region_.targets.end()) {
    outputs_.erase(outputs_.begin() + (earlier - region_.targets.begin()));
    region_.targets.erase(earlier);
  }
  outputs_.push_back(node);
  if (target.empty()) return;
  region_.targets.push_back(target);
  named_[region_.scope->mangle(target)] = node;
}

bool RegionWriter::finish() {
  const bool isReceiver = region_.kind == Region::Kind::Receiver;
  if (!isReceiver && (region_.leaves.empty() || nodes_.size() > region::kMostNodes)) return false;
  std::vector<Object> libraries, names, outputs;
  for (const std::string& library : rules_.plugin.libraries) libraries.push_back(Object::string(library));
  for (const std::string& name : region_.leaves)
    names.push_back(Object::tuple({Object::string(name), Object::boolean(region_.scope->owner(name))}));
  for (size_t i = 0; i < outputs_.size(); ++i) {
    outputs.push_back(nodeNumber(outputs_[i]));
    region_.listing +=
        (region_.targets.empty() ? "result" : region_.targets[i]) + " = " + nodeName(outputs_[i]) + "\n";
  }
  const Object description =
      Object::tuple({Object::string(rules_.plugin.glue), Object::tuple(libraries), Object::tuple(names),
                     isReceiver ? Object::none() : Object::tuple(nodes_),
                     isReceiver ? Object::none() : Object::tuple(outputs), Object::integer(region_.span.line),
                     Object::integer(region_.span.column)});
  // This version of the format does not depend on the objects' identity.
  region_.placeholder =
      std::string(region::kPrefix) + Object::take(PyMarshal_WriteObjectToString(description.get(), 2)).text();
  return true;
}

} // namespace hasten::lower
