// What a variable means when an annotation names it.
#include "check/inference/analyzer.h"

namespace hasten::check::inference {

TypeRef Analyzer::defineVariable(const Symbol& symbol, std::string_view maker) {
  const Declaration& declaration = symbol.declarations[0];
  TypeVariable& made = variables_.emplace_back(TypeVariable{.name = symbol.name, .symbol = &symbol});
  if (maker == "ParamSpec") made.kind = TypeVariable::Kind::Parameters;
  if (maker == "TypeVarTuple") made.kind = TypeVariable::Kind::Variadic;
  // Its bound may mention a class that is generic in it.
  symbol.meaning = variable(made);
  if (made.kind != TypeVariable::Kind::Plain) return symbol.meaning;

  Node bound, fallback;
  Nodes constraints;
  if (declaration.kind == Declaration::Kind::TypeParameter) {
    made.variance = Variance::Inferred;
    bound = declaration.node["bound"];
    if (bound.is(Kind::Tuple)) constraints = std::exchange(bound, {}).list("elts");
    if (syntax::kPythonVersion >= 313) fallback = declaration.node["default_value"];
  } else {
    const Node call = declaration.value;
    if (hasFlag(call, "covariant", true)) made.variance = Variance::Covariant;
    if (hasFlag(call, "contravariant", true)) made.variance = Variance::Contravariant;
    if (hasFlag(call, "infer_variance", true)) made.variance = Variance::Inferred;
    bound = keywordOf(call, "bound");
    fallback = keywordOf(call, "default");
    constraints = call.list("args");
    if (!constraints.empty()) constraints.erase(constraints.begin());
  }
  const auto closed = [&](Node node) {
    TypeRef type = annotation(node, {declaration.scope});
    TypeVariables inner;
    collectVariables(type, inner);
    return erase(type, inner);
  };
  if (bound && !isNone(bound)) made.bound = closed(bound);
  if (fallback) made.fallback = annotation(fallback, {declaration.scope});
  for (Node constraint : constraints) made.constraints.push_back(closed(constraint));
  return symbol.meaning;
}

TypeRef Analyzer::meaningOf(const Symbol& symbol) {
  if (symbol.meaning) return symbol.meaning;
  const Declaration& declaration = symbol.declarations[0];
  if (declaration.kind == Declaration::Kind::TypeParameter)
    return defineVariable(symbol, Py_TYPE(declaration.node.object().get())->tp_name);
  const Node value = declaration.value;
  if (symbol.isExpanding || symbol.declarations.size() != 1 || !value) return unknown;
  if (declaration.annotation && qualifierOf(declaration.annotation, *declaration.scope) != "TypeAlias")
    return unknown;
  const bool isExplicit = declaration.annotation || declaration.kind == Declaration::Kind::Alias;
  if (!isExplicit && value.is(Kind::Constant) && !isNone(value)) return unknown;

  const Scope* scope = declaration.scope;
  if (declaration.kind == Declaration::Kind::Alias)
    if (const Scope* inner = symbol.module().openedBy(declaration.statement)) scope = inner;
  Node meant = value;
  if (value.is(Kind::Call)) {
    const std::string_view maker = typingName(resolve(*scope, value["func"]).symbol);
    if (isOneOf(maker, "TypeVar ParamSpec TypeVarTuple")) return defineVariable(symbol, maker);
    const Nodes arguments = value.list("args");
    meant = maker == "NewType" && arguments.size() == 2 ? arguments[1] : Node();
  }
  symbol.isExpanding = true;
  TypeRef meaning = annotation(meant, {scope});
  symbol.isExpanding = false;
  return symbol.meaning = meaning;
}

} // namespace hasten::check::inference
