// What the rules of both libraries are made of.
#include "columns/planner.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hasten::columns {
namespace {

int64_t integerIn(const Term& number) {
  int overflows = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(number.object.get(), &overflows);
  require(overflows == 0);
  return value;
}

/// An int has to be one that every way of converting it agrees on.
double realIn(const Term& number, Type type) {
  if (PyFloat_Check(number.object.get())) return PyFloat_AS_DOUBLE(number.object.get());
  const int64_t value = integerIn(number);
  const int64_t limit = int64_t{1} << (type == Type::Float32 ? 24 : 53);
  require(-limit <= value && value <= limit);
  return static_cast<double>(value);
}

} // namespace

std::optional<Operation> arithmeticSpelled(std::string_view spelling) {
  if (spelling == "+" || spelling == "-") return spelling == "+" ? Operation::Add : Operation::Subtract;
  if (spelling == "*" || spelling == "/") return spelling == "*" ? Operation::Multiply : Operation::Divide;
  return std::nullopt;
}

std::optional<Operation> logicSpelled(std::string_view spelling) {
  if (spelling == "&" || spelling == "|") return spelling == "&" ? Operation::And : Operation::Or;
  return spelling == "^" ? std::optional(Operation::Xor) : std::nullopt;
}

std::vector<Term> Arguments::boundTo(std::initializer_list<std::string_view> names) const {
  require(positional.size() <= names.size());
  std::vector<Term> terms = positional;
  terms.resize(names.size());
  for (const auto& [name, term] : named) {
    const auto place = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    require(positional.size() <= place && place < names.size());
    terms[place] = term;
  }
  return terms;
}

Type Planner::typeOfNumber(const Term& number) {
  require(number.isNumber());
  if (PyBool_Check(number.object.get())) return Type::Bool;
  return PyFloat_Check(number.object.get()) ? Type::Float64 : Type::Int64;
}

Lane Planner::as(const Term& term, Type type) {
  if (term.isColumn())
    return isTruth(type) && isTruth(term.data.type) ? term.data : pass.convert(term.data, type);
  const Type own = typeOfNumber(term);
  require(isTruth(own) == isTruth(type) && (isFloat(type) || !isFloat(own)));
  if (isFloat(type)) {
    const double value = realIn(term, type);
    require(type == Type::Float64 || !std::isfinite(value) ||
            std::fabs(value) <= std::numeric_limits<float>::max());
    return pass.real(type, value);
  }
  const int64_t value = integerIn(term);
  require(type != Type::Int32 || std::in_range<int32_t>(value));
  return pass.integer(type, value);
}

Lane Planner::exactlyAs(const Term& number, Type type) {
  const Lane lane = as(number, type);
  if (type != Type::Float32) return lane;
  const double value = realIn(number, type);
  require(static_cast<float>(value) == value);
  return lane;
}

Lane Planner::truth(bool value, Lane like) {
  return pass.integer(isTruth(like.type) ? like.type : Type::Bool, value);
}

Lane Planner::both(Lane a, Lane b) {
  if (!a || !b || a.index == b.index) return a ? a : b;
  return pass.apply(Operation::And, a, b);
}

Lane Planner::isNull(const Term& column) { return column.valid ? negated(column.valid) : truth(false, {}); }

Lane Planner::compared(std::string_view spelling, Lane a, Lane b) {
  if (spelling == ">" || spelling == ">=") std::swap(a, b);
  if (spelling == "<" || spelling == ">") return pass.apply(Operation::Less, a, b);
  if (spelling == "<=" || spelling == ">=") return pass.apply(Operation::LessEqual, a, b);
  require(spelling == "==" || spelling == "!=");
  return pass.apply(spelling == "==" ? Operation::Equal : Operation::NotEqual, a, b);
}

void Planner::combine(Operation operation, const Term& a, const Term& b, bool isKleene, Term& result) {
  require(a.isColumn() && b.isColumn() && isTruth(a.data.type) && isTruth(b.data.type));
  result.data = pass.apply(operation, a.data, b.data);
  result.valid = both(a.valid, b.valid);
  if (!isKleene || operation == Operation::Xor || !result.valid) return;
  for (const Term* operand : {&a, &b}) {
    const Lane settles = operation == Operation::And ? negated(operand->data) : operand->data;
    result.valid = pass.apply(Operation::Or, result.valid, both(settles, operand->valid));
  }
}

void Planner::choose(Lane condition, const Term& a, const Term& b, Type type, Term& result) {
  const auto validityOf = [&](const Term& term) {
    return term.valid ? term.valid : truth(!term.isNone(), condition);
  };
  const auto dataOf = [&](const Term& term) {
    return term.isColumn() ? as(term, type) : exactlyAs(term, type);
  };
  const Lane data =
      a.isNone() || b.isNone() ? dataOf(a.isNone() ? b : a) : pass.select(condition, dataOf(a), dataOf(b));
  const bool hasNulls = a.valid || b.valid || a.isNone() || b.isNone();
  result.valid = hasNulls ? pass.select(condition, validityOf(a), validityOf(b)) : Lane();
  result.data = data;
}

void Planner::fillNulls(Term& column, const Term& filler) {
  const Type type = column.data.type;
  require(!filler.isColumn() || filler.data.type == type || (isTruth(type) && isTruth(filler.data.type)));
  const Lane other = filler.isColumn() ? filler.data : exactlyAs(filler, type);
  if (!column.valid) return;
  column.data = pass.select(column.valid, column.data, other);
  column.valid = filler.valid ? pass.apply(Operation::Or, column.valid, filler.valid) : Lane();
}

} // namespace hasten::columns
