// What is known of a value, and what Python's operators do with it.
#pragma once

#include "syntax/node.h"

#include <limits>

namespace hasten::bytecode {

using syntax::Kind;
using syntax::Node;
using syntax::Nodes;
using syntax::Object;

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// The types are exact, so no operator on them is overloaded. With none, there is never a value.
struct Fact {
  enum Type : uint8_t { Bool = 1, Int = 2, Float = 4, Str = 8, Other = 16 };
  static constexpr unsigned kIntegers = Bool | Int, kNumbers = kIntegers | Float, kScalars = kNumbers | Str;

  unsigned types = 0;
  /// Its bounds if it is an int or a bool, rounded outward.
  double low = kUnbounded;
  double high = -kUnbounded;
  /// Null unless it always has this value.
  Object constant;

  static Fact ofTypes(unsigned types);
  static Fact unknown() { return ofTypes(Other); }
  static Fact integer(double low, double high);
  static Fact ofConstant(const Object& value);

  bool isOnly(unsigned allowed) const { return types != 0 && (types & ~allowed) == 0; }
  /// `float()` of it cannot overflow.
  bool fitsFloat() const;
  Fact join(const Fact& other) const;
  bool operator==(const Fact& other) const;
};

/// What evaluating an expression does.
struct Evaluation {
  /// The result, if there is no exception.
  Fact fact = Fact::unknown();
  /// It cannot raise or warn, runs none of the program's code, and does nothing that the program can see.
  bool isSafe = false;
  /// It binds nothing, and only the statements of the running frame can change its result.
  bool isSteady = true;

  bool isMovable() const { return isSafe && isSteady; }
  /// Takes in that `operand` is evaluated along the way.
  Evaluation& after(const Evaluation& operand) {
    isSafe &= operand.isSafe;
    isSteady &= operand.isSteady;
    return *this;
  }
};

/// `op` is the operator's node.
Evaluation applyBinary(Node op, const Fact& left, const Fact& right);
Evaluation applyUnary(Node op, const Fact& operand);
Evaluation applyComparison(Kind op, const Fact& left, const Fact& right);
/// `name` is as in "builtins.abs" or "math.sqrt", and the arguments are positional.
Evaluation applyLibraryFunction(const std::string& name, const std::vector<Fact>& arguments);
Fact itemOfRange(const std::vector<Fact>& arguments);

} // namespace hasten::bytecode
