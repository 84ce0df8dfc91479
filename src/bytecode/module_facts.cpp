#include "bytecode/module_facts.h"

namespace hasten::bytecode {
namespace {

/// In a class's body, a metaclass decides what each name means.
bool resolvesNamesPlainly(const Scope& scope) {
  const Scope::Kind kind = scope.host().kind;
  return kind != Scope::Kind::Class && kind != Scope::Kind::TypeParameters &&
         kind != Scope::Kind::Annotations;
}

} // namespace

Variable variableOf(const Scope& scope, const std::string& name) {
  const std::string mangled = scope.mangle(name);
  return {scope.owner(mangled), mangled};
}

bool isPlainCall(Node call) {
  return call.list("keywords").empty() && !syntax::hasStarred(call.list("args"));
}

bool fillsParameters(Node call, Node function) {
  const size_t count = call.list("args").size();
  return isPlainCall(call) && syntax::parametersOf(function).size() == count &&
         function["args"].list("posonlyargs").size() + function["args"].list("args").size() == count;
}

void BoundVariables::add(const Variable& variable) {
  if (positions_.try_emplace(variable, order_.size()).second) order_.push_back(variable);
}

std::vector<Variable> BoundVariables::truncate(size_t count) {
  std::vector<Variable> removed(order_.begin() + static_cast<ptrdiff_t>(count), order_.end());
  for (const Variable& variable : removed) positions_.erase(variable);
  order_.resize(count);
  return removed;
}

bool BoundVariables::isAmongFirst(size_t count, const Variable& variable) const {
  const auto found = positions_.find(variable);
  return found != positions_.end() && found->second < count;
}

bool ModuleFacts::allowsTemporaries(const Scope& scope) const {
  return scope.kind == Scope::Kind::Function && !program_.exposures.needsFrame.contains(&scope);
}

std::string ModuleFacts::addTemporary(const Fact& fact) {
  std::string name = "_hasten_" + std::to_string(temporaries_.size() + 1);
  while (usedNames_.contains(name)) name += '_';
  temporaries_[name] = fact;
  return name;
}

Node ModuleFacts::functionOf(Node callee, const Scope& scope) const {
  if (!callee.is(Kind::Name) || !resolvesNamesPlainly(scope) || program_.exposures.rewritesFunctions)
    return {};
  const auto [owner, name] = variableOf(scope, callee.name("id"));
  const Node function = owner ? Node() : program_.meanings.definitionOf(module_, name);
  const bool isPlain = function.is(Kind::FunctionDef) && function.list("decorator_list").empty() &&
                       function.typeParameters().empty();
  return isPlain ? function : Node();
}

std::string ModuleFacts::libraryNameOf(Node expression, const Scope& scope) const {
  if (!resolvesNamesPlainly(scope)) return {};
  const std::string name = program_.meanings.of(module_, scope, expression).libraryName();
  return !name.empty() && isStableBuiltin(program_.project, program_.exposures, name) ? name : "";
}

bool ModuleFacts::isAvailable(Node expression, const Place& place) const {
  if (expression.is(Kind::Attribute)) {
    // A member of another of the project's modules may be yet to come.
    const std::string name = libraryNameOf(expression, *place.scope);
    const syntax::Meaning owner = program_.meanings.of(module_, *place.scope, expression["value"]);
    return name == owner.name + "." + expression.name("attr") && expression["value"].is(Kind::Name) &&
           isAvailable(expression["value"], place);
  }
  if (!expression.is(Kind::Name)) return false;
  const Variable variable = variableOf(*place.scope, expression.name("id"));
  if (variable.first) return false;
  if (program_.meanings.definitionOf(module_, variable.second)) return place.isBound(variable);
  return libraryNameOf(expression, *place.scope) == "builtins." + variable.second;
}

Evaluation ModuleFacts::evaluateLibraryConstant(Node expression, const Place& place) const {
  const std::string name = libraryNameOf(expression, *place.scope);
  if (name != "math.pi" && name != "math.e" && name != "math.tau") return {};
  return {Fact::ofConstant(Object::import("math")[name.substr(name.find('.') + 1).c_str()]),
          isAvailable(expression, place)};
}

Evaluation ModuleFacts::evaluateName(Node name, const Place& place) const {
  if (const auto temporary = temporaries_.find(name.name("id")); temporary != temporaries_.end())
    return {temporary->second, true};
  if (!resolvesNamesPlainly(*place.scope)) return {};
  const Variable variable = variableOf(*place.scope, name.name("id"));
  const auto known = variables_.find(variable);
  if (known == variables_.end()) return variable.first ? Evaluation() : evaluateLibraryConstant(name, place);
  const Fact& fact = known->second.fact;
  const Scope& home = variable.first ? variable.first->host() : file().scopes->module();
  const bool isOwn = &home == &place.scope->host();
  // Dropping the read of a free variable would change the closure.
  if (variable.first && !isOwn) return {fact};
  const bool isFixed =
      fact.constant || (!variable.first && program_.meanings.definitionOf(module_, variable.second));
  return {fact, fact.isOnly(Fact::kScalars) && place.isBound(variable),
          isFixed || (isOwn && !known->second.isWrittenFromInside)};
}

Evaluation ModuleFacts::evaluateComparison(Node comparison, const Place& place) const {
  const Nodes operators = comparison.list("ops"), operands = comparison.list("comparators");
  Evaluation left = evaluate(comparison["left"], place);
  if (operators.size() == 1 && operators[0].is(Kind::Is, Kind::IsNot) && left.fact.isOnly(Fact::kScalars) &&
      operands[0].is(Kind::Constant) && operands[0].value("value").get() == Py_None)
    return Evaluation{Fact::ofConstant(Object::boolean(operators[0].is(Kind::IsNot))), true}.after(left);
  Evaluation result{Fact(), true};
  result.after(left);
  for (size_t i = 0; i < operators.size(); ++i) {
    Evaluation right = evaluate(operands[i], place);
    const Evaluation step = applyComparison(operators[i].kind(), left.fact, right.fact);
    result.after(right).after(step).fact = result.fact.join(step.fact);
    left = std::move(right);
  }
  return result;
}

Evaluation ModuleFacts::evaluateChoice(Node choice, const Place& place) const {
  Evaluation result{Fact(), true};
  Node untaken;
  if (choice.is(Kind::IfExp)) {
    const Evaluation test = evaluate(choice["test"], place);
    result.after(test);
    if (test.fact.constant) untaken = choice[test.fact.constant.isTrue() ? "orelse" : "body"];
  }
  for (const Node option :
       choice.is(Kind::IfExp) ? Nodes{choice["body"], choice["orelse"]} : choice.list("values")) {
    const Evaluation part = evaluate(option, place);
    if (option != untaken) result.fact = result.fact.join(part.fact);
    // Even where it never runs, a `yield`, a `:=` or a free variable changes the function that it is in.
    if (option != untaken || !option.is(Kind::Constant)) result.after(part);
  }
  return result;
}

Evaluation ModuleFacts::evaluateCall(Node call, const Place& place) const {
  if (const Node function = functionOf(call["func"], *place.scope)) {
    const Scope& callee = file().scopes->openedBy(function);
    return {callee.suspends ? Fact::unknown() : variables_.at({&callee, kResultName}).fact};
  }
  const std::string name = isPlainCall(call) ? libraryNameOf(call["func"], *place.scope) : "";
  if (name.empty()) return {};
  Evaluation operands{.isSafe = isAvailable(call["func"], place)};
  std::vector<Fact> arguments;
  for (const Node argument : call.list("args")) {
    const Evaluation part = evaluate(argument, place);
    operands.after(part);
    arguments.push_back(part.fact);
  }
  return applyLibraryFunction(name, arguments).after(operands);
}

Evaluation ModuleFacts::evaluate(Node expression, const Place& place) const {
  switch (expression.kind()) {
  case Kind::Constant: {
    const Fact fact = Fact::ofConstant(expression.value("value"));
    return {fact, fact.isOnly(Fact::kScalars)};
  }
  case Kind::Name: return evaluateName(expression, place);
  case Kind::Attribute: return evaluateLibraryConstant(expression, place);
  case Kind::BinOp: {
    const Evaluation left = evaluate(expression["left"], place), right = evaluate(expression["right"], place);
    return applyBinary(expression["op"], left.fact, right.fact).after(left).after(right);
  }
  case Kind::UnaryOp: {
    const Evaluation operand = evaluate(expression["operand"], place);
    return applyUnary(expression["op"], operand.fact).after(operand);
  }
  case Kind::Compare: return evaluateComparison(expression, place);
  case Kind::BoolOp:
  case Kind::IfExp: return evaluateChoice(expression, place);
  case Kind::Call: return evaluateCall(expression, place);
  case Kind::NamedExpr:
    return evaluate(expression["value"], place)
        .after({.isSafe = temporaries_.contains(expression["target"].name("id")), .isSteady = false});
  default: return {};
  }
}

} // namespace hasten::bytecode
