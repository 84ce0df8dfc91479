// Turns the operations of pandas and of pyarrow.compute into those of a Pass. Whatever the library would do
// differently, or would warn of or refuse, is a Miss here or is forbidden in the pass.
#pragma once

#include "columns/handle.h"

#include <map>
#include <optional>
#include <span>

namespace hasten::columns {

/// The glue's `describe` gives these numbers.
enum class Flavor : uint8_t {
  Object,      ///< Anything else.
  Number,      ///< An exact bool, int or float.
  NumpyNumber, ///< A float64 or an int64. `object` is the Python number.
  ArrowNumber, ///< The same for a valid Scalar.
  NumpyArray,  ///< What `np.where` gives.
  NumpySeries, ///< It has no nulls but NaN.
  MaskedSeries,
  ArrowSeries,
  ArrowArray,
  ArrowChunks,
};

struct Term {
  Flavor flavor = Flavor::Object;
  /// For all but a column.
  Handle object;
  Lane data;
  /// Absent if no row is null.
  Lane valid;
  // A Series has these.
  Handle name;
  Handle attrs;
  Handle index;
  /// Arrow would give it in the chunks of its operand, where it gives any other in one.
  bool keepsChunks = false;

  bool isNumber() const { return flavor >= Flavor::Number && flavor <= Flavor::ArrowNumber; }
  bool isColumn() const { return flavor >= Flavor::NumpyArray; }
  bool isSeries() const { return flavor >= Flavor::NumpySeries && flavor <= Flavor::ArrowSeries; }
  bool isArrow() const { return flavor >= Flavor::ArrowArray; }
  bool isNone() const { return flavor == Flavor::Object && !object; }
};

inline void require(bool condition) {
  if (!condition) throw Miss();
}

struct Arguments {
  std::vector<Term> positional;
  std::map<std::string_view, Term> named;

  /// A term for each name, which is None where none is given.
  std::vector<Term> boundTo(std::initializer_list<std::string_view> names) const;
};

class Planner {
public:
  Pass pass;
  /// How many binary operators and `where`s of Series it has planned. Each takes pandas tens of microseconds.
  size_t slowCalls = 0;
  /// How many of the pass's loops save the library no loop of its own.
  size_t addedLoops = 0;

  // pandas_rules.cpp. A method's first argument is its receiver.
  Term seriesOperator(std::string_view spelling, const Term& a, const Term& b);
  Term seriesFunction(std::string_view name, const Arguments& arguments);

  // arrow_rules.cpp
  Term arrowFunction(std::string_view name, const Arguments& arguments);

private:
  // planner.cpp
  /// Bool, Int64 or Float64.
  static Type typeOfNumber(const Term& number);
  static Type typeOf(const Term& term) { return term.isColumn() ? term.data.type : typeOfNumber(term); }
  /// A column converted, or a number that the type can hold, if not exactly.
  Lane as(const Term& term, Type type);
  Lane exactlyAs(const Term& number, Type type);
  Lane truth(bool value, Lane like);
  Lane negated(Lane lane) { return pass.apply(Operation::Not, lane); }
  /// Either may be absent, which means true.
  Lane both(Lane a, Lane b);
  Lane isNaN(Lane data) { return pass.apply(Operation::NotEqual, data, data); }
  Lane isNull(const Term& column);
  void forbidWhereValid(Lane condition, Lane valid) { pass.forbid(both(condition, valid)); }
  Lane compared(std::string_view spelling, Lane a, Lane b);
  /// `&`, `|` or `^`. With `isKleene`, an operand that settles the result hides a null in the other.
  void combine(Operation operation, const Term& a, const Term& b, bool isKleene, Term& result);
  /// Each operand is a column or a number of the type, or None.
  void choose(Lane condition, const Term& a, const Term& b, Type type, Term& result);
  void fillNulls(Term& column, const Term& filler);

  // arrow_rules.cpp
  static Type arrowTypeFor(const Term& a, const Term& b);
  /// As Arrow's safe cast does it.
  Term safelyAs(Term term, Type type);
  void arrowArithmetic(Operation operation, const Term& a, const Term& b, bool isChecked, Term& result);
  void arrowComparison(std::string_view spelling, const Term& a, const Term& b, Term& result);
  void arrowUnary(Operation operation, bool isChecked, Term& column);
  bool arrowChoice(std::string_view name, std::span<const Term> terms, Term& result);

  // pandas_rules.cpp
  static Type numpyTypeFor(const Term& a, const Term& b);
  /// The operand as an extension array takes it.
  Term withNaNAsNull(Term term);
  void seriesArithmetic(std::string_view spelling, const Term& a, const Term& b, Term& result);
  Term seriesUnary(std::string_view name, Term series);
  Term missingIn(Term series);
  Term where(Term series, const Term& condition, const Term& other);
  Term clipped(const Term& series, const Term& lower, const Term& upper);
  Term numpyWhere(const Term& condition, const Term& a, const Term& b);
};

/// The operation of `+ - * /`, or of `& | ^`.
std::optional<Operation> arithmeticSpelled(std::string_view spelling);
std::optional<Operation> logicSpelled(std::string_view spelling);

} // namespace hasten::columns
