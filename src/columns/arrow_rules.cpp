// The functions of pyarrow.compute.
#include "columns/planner.h"

#include <algorithm>
#include <limits>

namespace hasten::columns {
namespace {

/// The operator that a function stands for. Empty if there is none.
std::string_view spellingOfFunction(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
      {"add", "+"},     {"subtract", "-"},       {"multiply", "*"}, {"divide", "/"},     {"less", "<"},
      {"greater", ">"}, {"less_equal", "<="},    {"equal", "=="},   {"not_equal", "!="}, {"and_", "&"},
      {"or_", "|"},     {"greater_equal", ">="}, {"xor", "^"},      {"and_kleene", "&"}, {"or_kleene", "|"}};
  const auto* found = std::ranges::find(kSpellings, name, [](const auto& row) { return row.first; });
  return found == std::end(kSpellings) ? "" : found->second;
}

int64_t leastOf(Type type) {
  return type == Type::Int32 ? std::numeric_limits<int32_t>::min() : std::numeric_limits<int64_t>::min();
}

} // namespace

// Unlike NumPy's, a float32 beats an int64, and a Python number counts as 64 bits.
Type Planner::arrowTypeFor(const Term& a, const Term& b) {
  require(isTruth(typeOf(a)) == isTruth(typeOf(b)));
  return isTruth(typeOf(a)) ? Type::Bits : std::max(typeOf(a), typeOf(b));
}

Term Planner::safelyAs(Term term, Type type) {
  if (!term.isColumn()) return term;
  const Lane data = term.data;
  if (isInteger(data.type) && isFloat(type) && !(data.type == Type::Int32 && type == Type::Float64)) {
    const int64_t limit = int64_t{1} << (type == Type::Float32 ? 24 : 53);
    forbidWhereValid(pass.apply(Operation::Or, compared("<", data, pass.integer(data.type, -limit)),
                                compared(">", data, pass.integer(data.type, limit))),
                     term.valid);
  }
  term.data = as(term, type);
  return term;
}

void Planner::arrowArithmetic(Operation operation, const Term& a, const Term& b, bool isChecked,
                              Term& result) {
  const Type type = arrowTypeFor(a, b);
  const Lane left = as(safelyAs(a, type), type);
  const Lane right = as(safelyAs(b, type), type);
  result.data = pass.apply(operation, left, right);
  result.valid = both(a.valid, b.valid);
  if (operation == Operation::Divide) {
    if (isChecked || isInteger(type))
      forbidWhereValid(compared("==", right, pass.integer(type, 0)), result.valid);
    if (isInteger(type))
      forbidWhereValid(compared("==", left, pass.integer(type, leastOf(type))), result.valid);
  } else if (isChecked && isInteger(type)) {
    const Operation test = operation == Operation::Add        ? Operation::AddOverflows
                           : operation == Operation::Subtract ? Operation::SubtractOverflows
                                                              : Operation::MultiplyOverflows;
    forbidWhereValid(pass.apply(test, left, right), result.valid);
  }
}

void Planner::arrowComparison(std::string_view spelling, const Term& a, const Term& b, Term& result) {
  const Type type = arrowTypeFor(a, b);
  result.data = compared(spelling, as(safelyAs(a, type), type), as(safelyAs(b, type), type));
  result.valid = both(a.valid, b.valid);
}

void Planner::arrowUnary(Operation operation, bool isChecked, Term& column) {
  const bool isRoot = operation == Operation::SquareRoot;
  if (isRoot && isInteger(column.data.type)) column = safelyAs(column, Type::Float64);
  const Lane operand = column.data;
  column.data = pass.apply(operation, operand);
  if (isChecked && isInteger(operand.type))
    forbidWhereValid(compared("==", operand, pass.integer(operand.type, leastOf(operand.type))),
                     column.valid);
  if (!isRoot) return;
  const Lane isNegative = compared("<", operand, pass.real(operand.type, 0));
  // The processor's NaN has the other sign.
  if (isChecked)
    forbidWhereValid(isNegative, column.valid);
  else
    column.data = pass.select(isNegative, pass.real(operand.type, std::numeric_limits<double>::quiet_NaN()),
                              column.data);
}

bool Planner::arrowChoice(std::string_view name, std::span<const Term> terms, Term& result) {
  if (name == "if_else") {
    require(terms.size() == 3 && terms[0].isColumn() && isTruth(terms[0].data.type));
    const Type type = arrowTypeFor(terms[terms[1].isNone() ? 2 : 1], terms[terms[2].isNone() ? 1 : 2]);
    choose(terms[0].data, safelyAs(terms[1], type), safelyAs(terms[2], type), type, result);
    result.valid = both(result.valid, terms[0].valid);
    return true;
  }
  if (name != "fill_null" && name != "coalesce") return false;
  require(terms.size() == 2 && terms[0].isColumn());
  const bool promotes = name == "coalesce";
  Term filled = promotes ? safelyAs(terms[0], arrowTypeFor(terms[0], terms[1])) : terms[0];
  fillNulls(filled, promotes ? safelyAs(terms[1], filled.data.type) : terms[1]);
  result.data = filled.data;
  result.valid = filled.valid;
  return true;
}

Term Planner::arrowFunction(std::string_view name, const Arguments& arguments) {
  const std::vector<Term>& terms = arguments.positional;
  require(arguments.named.empty() && std::ranges::any_of(terms, &Term::isArrow) &&
          std::ranges::all_of(terms, [](const Term& term) { return term.isArrow() || !term.isColumn(); }));
  Term result{std::ranges::max(terms, {}, &Term::flavor).flavor};
  if (arrowChoice(name, terms, result)) return result;
  const bool isChecked = name.ends_with("_checked");
  if (isChecked) name.remove_suffix(std::string_view("_checked").size());

  if (const std::string_view spelling = spellingOfFunction(name); !spelling.empty()) {
    require(terms.size() == 2);
    if (const std::optional<Operation> arithmetic = arithmeticSpelled(spelling))
      arrowArithmetic(*arithmetic, terms[0], terms[1], isChecked, result);
    else if (const std::optional<Operation> logic = logicSpelled(spelling))
      combine(*logic, terms[0], terms[1], name.ends_with("kleene"), result);
    else
      arrowComparison(spelling, terms[0], terms[1], result);
    return result;
  }

  require(terms.size() == 1);
  result = terms[0];
  result.keepsChunks = name == "is_valid" && result.flavor == Flavor::ArrowChunks;
  if (name == "is_null" || name == "is_valid") {
    result.data = name == "is_null" ? isNull(result) : negated(isNull(result));
    result.valid = {};
  } else if (name == "is_nan") {
    result.data = isNaN(result.data);
  } else if (name == "invert") {
    result.data = negated(result.data);
  } else {
    require(name == "negate" || name == "abs" || name == "sqrt");
    arrowUnary(name == "negate" ? Operation::Negate
               : name == "abs"  ? Operation::Absolute
                                : Operation::SquareRoot,
               isChecked, result);
  }
  return result;
}

} // namespace hasten::columns
