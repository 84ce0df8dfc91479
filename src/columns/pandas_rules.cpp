// The operators and methods of Series. In a masked or Arrow-backed one, arithmetic turns NaN into null.
#include "columns/planner.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hasten::columns {
namespace {

bool isNaNNumber(const Term& term) {
  return term.isNumber() && PyFloat_Check(term.object.get()) &&
         std::isnan(PyFloat_AS_DOUBLE(term.object.get()));
}

bool holds(const Handle& a, int relation, const Handle& b) {
  const int answer = PyObject_RichCompareBool(a.orNone(), b.orNone(), relation);
  return answer < 0 ? throw Raised() : answer != 0;
}

bool isNumberEqualTo(const Term& term, double value) {
  return term.isNumber() && holds(term.object, Py_EQ, Handle::own(PyFloat_FromDouble(value)));
}

/// The result of an operator, but for its rows.
Term labelledFor(const Term& a, const Term& b) {
  const auto isOperand = [](const Term& term) {
    return term.isSeries() || term.flavor == Flavor::Number || term.flavor == Flavor::NumpyNumber;
  };
  require(isOperand(a) && isOperand(b));
  Term result = a.isSeries() ? a : b;
  if (!a.isSeries() || !b.isSeries()) return result;
  result.flavor = std::max(a.flavor, b.flavor);
  require(a.flavor == b.flavor || std::min(a.flavor, b.flavor) == Flavor::NumpySeries);
  if (!holds(a.name, Py_EQ, b.name)) result.name = {};
  if (b.attrs) result.attrs = b.attrs;
  return result;
}

bool namesFloat64(const Term& dtype) {
  PyObject* object = dtype.object.orNone();
  return object == reinterpret_cast<PyObject*>(&PyFloat_Type) ||
         (PyUnicode_CheckExact(object) &&
          (dtype.object.text() == "float64" || dtype.object.text() == "float"));
}

} // namespace

Type Planner::numpyTypeFor(const Term& a, const Term& b) {
  const auto [narrow, wide] = std::minmax({typeOf(a), typeOf(b)});
  if (a.isColumn() && b.isColumn()) return wide == Type::Float32 && isInteger(narrow) ? Type::Float64 : wide;
  // A Python number takes the column's width. Whether NumPy's own does depends on the operation.
  const Term& number = a.isColumn() ? b : a;
  const Type column = typeOf(a.isColumn() ? a : b);
  require(!isTruth(typeOf(number)) && (number.flavor == Flavor::Number || bytesOf(column, 1) == 8));
  return isTruth(column) || (isInteger(column) && isFloat(typeOf(number))) ? typeOf(number) : column;
}

Term Planner::withNaNAsNull(Term term) {
  require(!isNaNNumber(term));
  if (term.flavor == Flavor::NumpySeries && isFloat(term.data.type)) term.valid = negated(isNaN(term.data));
  return term;
}

void Planner::seriesArithmetic(std::string_view spelling, const Term& a, const Term& b, Term& result) {
  const std::optional<Operation> operation = arithmeticSpelled(spelling);
  if (result.flavor == Flavor::ArrowSeries) {
    require(operation.has_value());
    const auto asFloats = [&](Term term) {
      if (term.isColumn()) term.data = as(term, Type::Float64);
      return term;
    };
    if (operation == Operation::Divide && isInteger(typeOf(a)) && isInteger(typeOf(b)))
      return arrowArithmetic(*operation, asFloats(a), asFloats(b), false, result);
    return arrowArithmetic(*operation, a, b, operation != Operation::Divide, result);
  }
  Type type = numpyTypeFor(a, b);
  require(!isTruth(type) &&
          (result.flavor == Flavor::NumpySeries || (!isTruth(typeOf(a)) && !isTruth(typeOf(b)))));
  if (operation == Operation::Divide && isInteger(type)) {
    // NumPy takes the number as an int first, and may refuse it.
    as(a, type), as(b, type);
    type = Type::Float64;
  }
  result.valid = both(a.valid, b.valid);
  const Lane left = as(a, type);
  if (operation) {
    result.data = pass.apply(*operation, left, as(b, type));
    return;
  }
  // With other operands, the dtype depends on the values, or the bits on the C library.
  require(result.flavor == Flavor::NumpySeries && b.isNumber() && !isTruth(typeOf(a)));
  if (spelling == "%") {
    // NumPy's own loop over floats is faster.
    require(isInteger(type) && !isNumberEqualTo(b, 0));
    result.data = pass.apply(Operation::Remainder, left, as(b, type));
  } else if (isNumberEqualTo(b, 2)) {
    result.data = pass.apply(Operation::Multiply, left, left);
  } else {
    require(isNumberEqualTo(b, 0.5) && isFloat(typeOf(a)));
    result.data = pass.apply(Operation::SquareRoot, left);
  }
}

Term Planner::seriesOperator(std::string_view spelling, const Term& left, const Term& right) {
  Term result = labelledFor(left, right);
  ++slowCalls;
  const bool hasNulls = result.flavor != Flavor::NumpySeries;
  const Term a = hasNulls ? withNaNAsNull(left) : left;
  const Term b = hasNulls ? withNaNAsNull(right) : right;
  if (const std::optional<Operation> logic = logicSpelled(spelling)) {
    combine(*logic, a, b, true, result);
  } else if (arithmeticSpelled(spelling) || spelling == "%" || spelling == "**") {
    seriesArithmetic(spelling, a, b, result);
    if (hasNulls && isFloat(result.data.type))
      result.valid = both(result.valid, compared("==", result.data, result.data));
  } else if (result.flavor == Flavor::ArrowSeries) {
    arrowComparison(spelling, a, b, result);
  } else {
    const Type type = numpyTypeFor(a, b);
    result.data = compared(spelling, as(a, type), as(b, type));
    result.valid = both(a.valid, b.valid);
  }
  return result;
}

Term Planner::seriesUnary(std::string_view name, Term series) {
  if (name == "invert") {
    series.data = negated(series.data);
  } else if (name == "sqrt") {
    require(series.flavor != Flavor::ArrowSeries && !isTruth(series.data.type));
    const Lane operand = isFloat(series.data.type) ? series.data : as(series, Type::Float64);
    // NumPy warns of these, even in rows that are masked.
    pass.forbid(compared("<", operand, pass.real(operand.type, 0)));
    series.data = pass.apply(Operation::SquareRoot, operand);
    if (series.flavor == Flavor::MaskedSeries) series.valid = both(series.valid, negated(isNaN(series.data)));
  } else {
    require(name == "neg" || name == "abs");
    arrowUnary(name == "neg" ? Operation::Negate : Operation::Absolute, series.flavor == Flavor::ArrowSeries,
               series);
  }
  return series;
}

Term Planner::missingIn(Term series) {
  const bool hasNaNs = series.flavor == Flavor::NumpySeries && isFloat(series.data.type);
  series.data = hasNaNs ? isNaN(series.data) : pass.convert(isNull(series), Type::Bool);
  series.valid = {};
  series.flavor = Flavor::NumpySeries;
  return series;
}

Term Planner::where(Term series, const Term& condition, const Term& other) {
  const Type type = series.data.type;
  require(condition.isSeries() && isTruth(condition.data.type) && !isTruth(type));
  require(other.isColumn() ? other.flavor == series.flavor && other.data.type == type
                           : other.flavor != Flavor::ArrowNumber);
  ++slowCalls;
  Term replacement = other;
  if (series.flavor != Flavor::NumpySeries) {
    require(!isNaNNumber(other));
  } else if (other.isNone() || isNaNNumber(other)) {
    // An int column becomes a float one only if some row is replaced.
    require(isFloat(type));
    replacement = {.flavor = Flavor::NumpySeries,
                   .data = pass.real(type, std::numeric_limits<double>::quiet_NaN())};
  }
  choose(both(condition.data, condition.valid), Term(series), replacement, type, series);
  return series;
}

Term Planner::clipped(const Term& series, const Term& lower, const Term& upper) {
  require((lower.isNumber() || lower.isNone()) && (upper.isNumber() || upper.isNone()) &&
          !isNaNNumber(lower) && !isNaNNumber(upper));
  require(lower.isNone() || upper.isNone() || holds(lower.object, Py_LT, upper.object));
  Term result = series;
  for (const auto& [bound, relation] : {std::pair(&lower, ">="), std::pair(&upper, "<=")})
    if (!bound->isNone())
      result = where(result, seriesOperator("|", missingIn(series), seriesOperator(relation, series, *bound)),
                     *bound);
  return result;
}

Term Planner::numpyWhere(const Term& condition, const Term& a, const Term& b) {
  const auto isPlain = [](const Term& term) {
    return (term.flavor == Flavor::Number || term.flavor == Flavor::NumpyNumber ||
            term.flavor == Flavor::NumpyArray || term.flavor == Flavor::NumpySeries) &&
           bytesOf(typeOf(term), 1) == 8;
  };
  require(condition.flavor == Flavor::NumpySeries && isTruth(condition.data.type) && isPlain(a) &&
          isPlain(b));
  Term result{Flavor::NumpyArray};
  choose(condition.data, a, b, std::max(typeOf(a), typeOf(b)), result);
  return result;
}

Term Planner::seriesFunction(std::string_view name, const Arguments& arguments) {
  const std::vector<Term>& given = arguments.positional;
  if (name == "np.where") {
    require(given.size() == 3 && arguments.named.empty());
    return numpyWhere(given[0], given[1], given[2]);
  }
  require(!given.empty() && given[0].isSeries());
  Term series = given[0];
  // None is a value of its own to these, where a missing argument is a null.
  const auto hasNone = [&] {
    return std::ranges::any_of(given, &Term::isNone) ||
           std::ranges::any_of(arguments.named, [](const auto& row) { return row.second.isNone(); });
  };
  if (name == "where" || name == "mask") {
    const std::vector<Term> terms = arguments.boundTo({"self", "cond", "other"});
    require(!hasNone() && terms[1].isSeries());
    return where(series, name == "where" ? terms[1] : seriesUnary("invert", terms[1]), terms[2]);
  }
  if (name == "clip") {
    const std::vector<Term> terms = arguments.boundTo({"self", "lower", "upper"});
    return clipped(series, terms[1], terms[2]);
  }
  if (name == "between") {
    const std::vector<Term> terms = arguments.boundTo({"self", "left", "right"});
    return seriesOperator("&", seriesOperator(">=", series, terms[1]),
                          seriesOperator("<=", series, terms[2]));
  }
  if (name == "fillna") {
    const Term filler = arguments.boundTo({"self", "value"})[1];
    require(!isNaNNumber(filler) &&
            (filler.isColumn() ? filler.flavor == series.flavor : filler.flavor != Flavor::ArrowNumber));
    const bool hasNaNs = series.flavor == Flavor::NumpySeries && isFloat(series.data.type);
    if (hasNaNs) {
      series.valid = compared("==", series.data, series.data);
      ++addedLoops;
    }
    fillNulls(series, filler);
    return series;
  }
  if (name == "astype") {
    require(series.flavor == Flavor::NumpySeries && namesFloat64(arguments.boundTo({"self", "dtype"})[1]));
    series.data = as(series, Type::Float64);
    return series;
  }
  require(given.size() == 1 && arguments.named.empty());
  // Unlike the methods, these two functions keep no attrs.
  if (name.starts_with("pd.")) name.remove_prefix(3), series.attrs = {};
  if (name == "isna" || name == "isnull") return missingIn(series);
  if (name == "notna" || name == "notnull") return seriesUnary("invert", missingIn(series));
  return seriesUnary(name, series);
}

} // namespace hasten::columns
