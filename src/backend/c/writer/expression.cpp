#include "backend/c/writer/expression.h"

#include <algorithm>
#include <map>

namespace hasten::backend::c {
namespace {

using Kind = Expr::Kind;

enum class Precedence : uint8_t { Assignment, Choice, Logic, Relation, Bits, Sum, Product, Unary, Postfix };

Precedence precedenceOf(const Expr& expr) {
  using enum Precedence;
  if (expr.kind == Kind::Conditional) return Choice;
  if (expr.kind == Kind::Comparison) return Relation;
  if (expr.kind == Kind::Prefix || expr.kind == Kind::Output) return Unary;
  if (expr.kind == Kind::Atom && expr.text.find_first_of("-&") == 0) return Unary;
  if (expr.kind != Kind::Binary) return Postfix;
  static const std::map<std::string_view, Precedence> kOperators{
      {"=", Assignment}, {"&&", Logic},  {"||", Logic}, {"&", Bits}, {"|", Bits},
      {"^", Bits},       {"<<", Bits},   {">>", Bits},  {"+", Sum},  {"-", Sum},
      {"*", Product},    {"/", Product}, {"%", Product}};
  const auto found = kOperators.find(expr.text);
  return found == kOperators.end() ? Relation : found->second;
}

/// Also where C needs none, but a reader or `-Wparentheses` does.
bool needsParentheses(const Expr& parent, const Expr& child, bool isLeft) {
  using enum Precedence;
  const Precedence outer = precedenceOf(parent), inner = precedenceOf(child);
  if (inner >= Unary) return outer == Relation && child.kind == Kind::Prefix && child.text == "!";
  if (outer == Bits || (outer == Logic && inner == Logic))
    return child.text != parent.text || (outer == Bits && (!isLeft || parent.text.size() > 1));
  if (outer == Relation || outer == Logic) return inner <= outer || inner == Bits;
  return inner < outer || (inner == outer && (!isLeft || outer == Choice));
}

Expr node(Kind kind, std::string text, auto... operands) {
  Expr expr{kind, std::move(text)};
  (expr.operands.push_back(std::move(operands)), ...);
  return expr;
}

} // namespace

Effect Expr::wholeEffect() const {
  Effect most = Effect::None;
  forEachNode(*this, [&](const Expr& each) { most = std::max(most, each.effect); });
  return most;
}

size_t Expr::size() const {
  size_t count = 0;
  forEachNode(*this, [&](const Expr&) { ++count; });
  return count;
}

Expr atom(std::string text) { return {Kind::Atom, std::move(text)}; }
Expr number(int64_t value) { return atom(value == INT64_MIN ? "INT64_MIN" : std::to_string(value)); }
Expr truth(bool value) { return atom(value ? "true" : "false"); }
Expr valueOf(VariableId variable) { return {.kind = Kind::Variable, .variable = variable}; }
Expr output(VariableId variable) { return {.kind = Kind::Output, .variable = variable}; }
Expr prefix(std::string op, Expr operand) { return node(Kind::Prefix, std::move(op), std::move(operand)); }
Expr member(Expr object, std::string access) {
  return node(Kind::Member, std::move(access), std::move(object));
}
Expr element(Expr array, Expr index) { return node(Kind::Index, "", std::move(array), std::move(index)); }

Expr cast(std::string_view type, Expr operand) {
  return prefix("(" + std::string(type) + ")", std::move(operand));
}

Expr call(Expr callee, std::vector<Expr> arguments, Effect effect) {
  arguments.insert(arguments.begin(), std::move(callee));
  return {.kind = Kind::Call, .operands = std::move(arguments), .effect = effect};
}

Expr call(std::string callee, std::vector<Expr> arguments, Effect effect) {
  return call(atom(std::move(callee)), std::move(arguments), effect);
}

Expr binary(Expr left, std::string op, Expr right) {
  return node(Kind::Binary, std::move(op), std::move(left), std::move(right));
}

Expr comparison(Expr left, std::string op, Expr right) {
  if (left.kind == Kind::Atom && right.kind != Kind::Atom) {
    std::swap(left, right);
    if (op[0] == '<' || op[0] == '>') op[0] = op[0] == '<' ? '>' : '<';
  }
  return node(Kind::Comparison, std::move(op), std::move(left), std::move(right));
}

Expr conditional(Expr condition, Expr whenTrue, Expr whenFalse) {
  return node(Kind::Conditional, "", std::move(condition), std::move(whenTrue), std::move(whenFalse));
}

Expr negation(Expr condition) {
  static const std::map<std::string_view, std::string_view> kOpposites{
      {"==", "!="}, {"!=", "=="}, {"<", ">="}, {">=", "<"}, {">", "<="}, {"<=", ">"}};
  if (condition.is("true") || condition.is("false")) return truth(condition.is("false"));
  if (condition.kind == Kind::Prefix && condition.text == "!") return std::move(condition.operands[0]);
  if (condition.kind == Kind::Binary && precedenceOf(condition) == Precedence::Logic)
    return binary(negation(std::move(condition.operands[0])), condition.text == "&&" ? "||" : "&&",
                  negation(std::move(condition.operands[1])));
  if (condition.kind != Kind::Comparison) return prefix("!", std::move(condition));
  condition.text = kOpposites.at(condition.text);
  return condition;
}

Expr load(Expr place) {
  place.effect = Effect::Reads;
  return place;
}

Expr store(Expr place, Expr value) {
  Expr assignment = binary(std::move(place), "=", std::move(value));
  assignment.effect = Effect::Writes;
  return assignment;
}

std::string spell(const Expr& expr, VariableNamer nameOf) {
  const auto operand = [&](size_t index, bool isEnclosed) {
    const std::string text = spell(expr.operands[index], nameOf);
    return isEnclosed ? "(" + text + ")" : text;
  };
  const auto side = [&](size_t index) {
    return operand(index, needsParentheses(expr, expr.operands[index], index == 0));
  };
  const auto base = [&] { return operand(0, precedenceOf(expr.operands[0]) < Precedence::Postfix); };
  switch (expr.kind) {
  case Kind::Atom: return expr.text;
  case Kind::Variable: return nameOf(expr.variable);
  case Kind::Output: return "&" + nameOf(expr.variable);
  case Kind::Prefix:
    return expr.text + operand(0, precedenceOf(expr.operands[0]) < Precedence::Unary ||
                                      (expr.text == "-" && expr.operands[0].text.starts_with('-')));
  case Kind::Member: return base() + expr.text;
  case Kind::Index: return base() + "[" + operand(1, false) + "]";
  case Kind::Binary:
  case Kind::Comparison: return side(0) + " " + expr.text + " " + side(1);
  case Kind::Conditional: return side(0) + " ? " + side(1) + " : " + side(2);
  case Kind::Call: break;
  }
  std::string text = base() + "(";
  for (size_t index = 1; index < expr.operands.size(); ++index)
    text += (index > 1 ? ", " : "") + operand(index, false);
  return text + ")";
}

} // namespace hasten::backend::c
