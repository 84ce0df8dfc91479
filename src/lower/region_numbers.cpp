#include "lower/region_numbers.h"

#include <algorithm>

namespace hasten::lower {

using syntax::Kind;
using syntax::Node;
using syntax::Scope;

namespace {

bool isNameAmong(Node node, std::initializer_list<std::string_view> names) {
  return node.is(Kind::Name) && std::ranges::count(names, node.name("id")) != 0;
}

/// What a scope's own code binds.
struct NumberBindings {
  /// Each name with an expression that it is given, or with none where it is sure to get a number.
  std::vector<std::pair<std::string, Node>> assigned;
  /// Those that get something else too.
  std::set<std::string> others;

  void collect(Node node) {
    Node target;
    Node value;
    if (node.is(Kind::Assign, Kind::AugAssign, Kind::AnnAssign) && syntax::targetsOf(node).size() == 1) {
      target = syntax::targetsOf(node).front();
      value = node["value"];
    } else if (node.is(Kind::For) && node["iter"].is(Kind::Call) &&
               isNameAmong(node["iter"]["func"], {"range"})) {
      target = node["target"];
    }
    if (target.is(Kind::Name)) assigned.emplace_back(target.name("id"), value);
    if (node.is(Kind::Name) && node["ctx"].is(Kind::Store)) others.insert(node.name("id"));
    for (const Node child : node.children())
      if ((child != target || !target.is(Kind::Name)) &&
          !child.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef, Kind::Lambda))
        collect(child);
  }
};

} // namespace

const std::set<std::string>& NumberGuesser::numbersOf(const Scope& scope) {
  const auto [found, isNew] = numbers_.try_emplace(&scope);
  std::set<std::string>& numbers = found->second;
  if (!isNew || !scope.node.is(Kind::Module, Kind::FunctionDef, Kind::AsyncFunctionDef)) return numbers;
  NumberBindings bindings;
  bindings.collect(scope.node);
  for (const Node parameter : scope.parent ? syntax::parametersOf(scope.node) : syntax::Nodes()) {
    if (isNameAmong(parameter["annotation"], {"int", "float"}))
      bindings.assigned.emplace_back(parameter.name("arg"), Node());
    else
      bindings.others.insert(parameter.name("arg"));
  }
  // Each is a number until it is seen to be given something else, since `t = t * 2` proves nothing.
  for (const auto& [name, value] : bindings.assigned)
    if (!bindings.others.contains(name)) numbers.insert(name);
  for (bool hasChanged = true; std::exchange(hasChanged, false);)
    for (const auto& [name, value] : bindings.assigned)
      if (value && numbers.contains(name) && !isNumber(value, scope)) hasChanged |= numbers.erase(name) != 0;
  return numbers;
}

bool NumberGuesser::isNumber(Node expression, const Scope& scope) {
  const auto areNumbers = [&](const syntax::Nodes& parts) {
    return std::ranges::all_of(parts, [&](Node part) { return isNumber(part, scope); });
  };
  switch (expression.kind()) {
  case Kind::Constant: return PyNumber_Check(expression.value("value").get()) != 0;
  case Kind::UnaryOp: return areNumbers({expression["operand"]});
  case Kind::BinOp: return areNumbers({expression["left"], expression["right"]});
  case Kind::Compare: return areNumbers({expression["left"]}) && areNumbers(expression.list("comparators"));
  case Kind::Name: {
    const Scope* owner = scope.owner(expression.name("id"));
    if (!owner)
      for (owner = &scope; owner->parent;) owner = owner->parent;
    return numbersOf(*owner).contains(expression.name("id"));
  }
  case Kind::Attribute: return isNameAmong(expression["value"], {"math"});
  case Kind::Call: {
    const Node callee = expression["func"];
    if (isNameAmong(callee, {"abs", "min", "max", "round"})) return areNumbers(expression.list("args"));
    return isNameAmong(callee, {"int", "float", "len"}) ||
           (callee.is(Kind::Attribute) && isNameAmong(callee["value"], {"math", "time"}));
  }
  default: return false;
  }
}

} // namespace hasten::lower
