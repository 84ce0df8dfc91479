#include "bytecode/fact.h"

#include "syntax/folding.h"
#include "syntax/source_file.h"

#include <algorithm>
#include <cmath>
#include <llvm/ADT/STLExtras.h>

namespace hasten::bytecode {
namespace {

/// No loop goes round this often, and no container is this long.
constexpr double kBeyondCounting = 0x1p64;
/// Beyond these, one operation may take any time or memory.
constexpr double kLongestSafeShift = 1024, kHighestSafePower = 8;

constexpr std::string_view kFloatFunctions[] = {"math.sqrt",  "math.exp",  "math.log",     "math.log2",
                                                "math.log10", "math.sin",  "math.cos",     "math.tan",
                                                "math.asin",  "math.acos", "math.atan",    "math.atan2",
                                                "math.hypot", "math.pow",  "math.radians", "math.fabs"};

bool isSameConstant(const Object& left, const Object& right) {
  if (!left || !right) return !left && !right;
  if (Py_TYPE(left.get()) != Py_TYPE(right.get())) return false;
  if (PyFloat_Check(left.get()) &&
      std::signbit(PyFloat_AS_DOUBLE(left.get())) != std::signbit(PyFloat_AS_DOUBLE(right.get())))
    return false;
  return PyObject_RichCompareBool(left.get(), right.get(), Py_EQ) == 1;
}

bool isNonZero(const Fact& fact) {
  return fact.constant ? fact.constant.isTrue()
                       : fact.isOnly(Fact::kIntegers) && (fact.low > 0 || fact.high < 0);
}

double magnitudeOf(const Fact& fact) { return std::max(std::abs(fact.low), std::abs(fact.high)); }

Fact productOf(const Fact& a, const Fact& b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return Fact::integer(low, high);
}

Fact bitwiseOf(Kind op, const Fact& a, const Fact& b) {
  Fact result = Fact::ofTypes(Fact::Int);
  if (op == Kind::BitAnd && (a.low >= 0 || b.low >= 0))
    result = Fact::integer(0, std::min(a.low >= 0 ? a.high : kUnbounded, b.low >= 0 ? b.high : kUnbounded));
  else if (a.low >= 0 && b.low >= 0)
    result = Fact::integer(0, a.high + b.high);
  result.types |= a.types & b.types & Fact::Bool;
  return result;
}

Evaluation applyToIntegers(Kind op, const Fact& a, const Fact& b) {
  const Fact anyInt = Fact::ofTypes(Fact::Int);
  switch (op) {
  case Kind::Add: return {Fact::integer(a.low + b.low, a.high + b.high), true};
  case Kind::Sub: return {Fact::integer(a.low - b.high, a.high - b.low), true};
  case Kind::Mult: return {productOf(a, b), true};
  case Kind::Div: return {Fact::ofTypes(Fact::Float), isNonZero(b) && a.fitsFloat()};
  case Kind::FloorDiv:
    return {Fact::integer(a.low >= 0 && b.low >= 0 ? 0 : -magnitudeOf(a), magnitudeOf(a)), isNonZero(b)};
  case Kind::Mod: return {Fact::integer(std::min(b.low, 0.0), std::max(b.high, 0.0)), isNonZero(b)};
  case Kind::Pow:
    if (b.low < 0) return {Fact::ofTypes(Fact::Int | Fact::Float)};
    return {anyInt, b.high <= kHighestSafePower};
  case Kind::LShift:
    return {productOf(a, Fact::integer(1, std::exp2(std::max(b.high, 0.0)))),
            b.low >= 0 && b.high <= kLongestSafeShift};
  case Kind::RShift: return {Fact::integer(std::min(a.low, 0.0), std::max(a.high, 0.0)), b.low >= 0};
  case Kind::BitAnd:
  case Kind::BitOr:
  case Kind::BitXor: return {bitwiseOf(op, a, b), true};
  default: return {};
  }
}

/// For numbers of which at least one is a float.
Evaluation applyToFloats(Kind op, const Fact& a, const Fact& b) {
  const bool converts = a.fitsFloat() && b.fitsFloat();
  switch (op) {
  case Kind::Add:
  case Kind::Sub:
  case Kind::Mult: return {Fact::ofTypes(Fact::Float), converts};
  case Kind::Div:
  case Kind::FloorDiv:
  case Kind::Mod: return {Fact::ofTypes(Fact::Float), converts && isNonZero(b)};
  // A power may overflow, and a fractional one may be complex.
  case Kind::Pow: return {Fact::ofTypes(b.isOnly(Fact::kIntegers) ? Fact::Float : Fact::Other)};
  default: return {};
  }
}

/// Null unless it gives a constant, with no error.
Object foldOperation(const char* type, const std::vector<Object>& fields) {
  const Object operation = syntax::makeNode(type, fields, {});
  const Object value = syntax::Folder().fold(Node(operation.get()));
  return value ? Fact::ofConstant(value).constant : Object();
}

Object constantNode(const Fact& fact) { return syntax::makeNode("Constant", {fact.constant}, {}); }

Evaluation applyBuiltin(std::string_view name, const std::vector<Fact>& arguments) {
  const Fact& first = arguments[0];
  const bool isAlone = arguments.size() == 1;
  if (name == "len") return {Fact::integer(0, kBeyondCounting), isAlone && first.isOnly(Fact::Str)};
  if (name == "ord") return {Fact::integer(0, 0x10FFFF)};
  if (name == "int") return {Fact::ofTypes(Fact::Int), isAlone && first.isOnly(Fact::kIntegers)};
  if (name == "bool") return {Fact::ofTypes(Fact::Bool), isAlone && first.isOnly(Fact::kScalars)};
  if (name == "float")
    return {Fact::ofTypes(Fact::Float), isAlone && first.isOnly(Fact::kNumbers) && first.fitsFloat()};
  Fact all;
  for (const Fact& argument : arguments) all = all.join(argument);
  if (!all.isOnly(Fact::kNumbers)) return {};
  if ((name == "min" || name == "max") && !isAlone) return {all, true};
  if (name != "abs" || !isAlone) return {};
  const Fact ofInts = (all.types & Fact::kIntegers) != 0 ? Fact::integer(0, magnitudeOf(all)) : Fact();
  return {ofInts.join(Fact::ofTypes(all.types & Fact::Float)), true};
}

} // namespace

Fact Fact::ofTypes(unsigned types) {
  if ((types & (Int | Other)) != 0) return {types, -kUnbounded, kUnbounded};
  return (types & Bool) != 0 ? Fact{types, 0, 1} : Fact{types};
}

Fact Fact::integer(double low, double high) {
  constexpr double kExact = 0x1p53;
  if (std::abs(low) >= kExact) low = std::nextafter(low, -kUnbounded);
  if (std::abs(high) >= kExact) high = std::nextafter(high, kUnbounded);
  return {Int, low, std::max(low, high)};
}

Fact Fact::ofConstant(const Object& value) {
  Fact fact = unknown();
  if (PyLong_Check(value.get())) {
    const Object rounded = Object::attempt(PyNumber_Float(value.get()));
    if (!rounded) return ofTypes(Int);
    fact = integer(PyFloat_AS_DOUBLE(rounded.get()), PyFloat_AS_DOUBLE(rounded.get()));
    if (PyBool_Check(value.get())) fact.types = Bool;
  } else if (PyFloat_Check(value.get())) {
    fact = ofTypes(Float);
    // A container finds a NaN by its identity, so each has to be made where the program makes it.
    if (!std::isfinite(PyFloat_AS_DOUBLE(value.get()))) return fact;
  } else if (value.isString()) {
    fact = ofTypes(Str);
  } else {
    return fact;
  }
  fact.constant = value;
  return fact;
}

bool Fact::fitsFloat() const {
  constexpr double kLargest = 1e308;
  return low >= -kLargest && high <= kLargest;
}

Fact Fact::join(const Fact& other) const {
  if (types == 0 || other.types == 0) return types == 0 ? other : *this;
  return {types | other.types, std::min(low, other.low), std::max(high, other.high),
          isSameConstant(constant, other.constant) ? constant : Object()};
}

bool Fact::operator==(const Fact& other) const {
  return types == other.types && low == other.low && high == other.high &&
         isSameConstant(constant, other.constant);
}

Evaluation applyBinary(Node op, const Fact& left, const Fact& right) {
  if (left.types == 0 || right.types == 0) return {Fact()};
  if (left.constant && right.constant)
    if (const Object value = foldOperation("BinOp", {constantNode(left), op.object(), constantNode(right)}))
      return {Fact::ofConstant(value), true};
  if (op.is(Kind::Add) && left.isOnly(Fact::Str) && right.isOnly(Fact::Str))
    return {Fact::ofTypes(Fact::Str), true};
  if (!left.isOnly(Fact::kNumbers) || !right.isOnly(Fact::kNumbers)) return {};
  Evaluation result{Fact(), true};
  const auto include = [&](const Evaluation& part) { result.after(part).fact = result.fact.join(part.fact); };
  if ((left.types & Fact::kIntegers) != 0 && (right.types & Fact::kIntegers) != 0)
    include(applyToIntegers(op.kind(), left, right));
  if (((left.types | right.types) & Fact::Float) != 0) include(applyToFloats(op.kind(), left, right));
  return result;
}

Evaluation applyUnary(Node op, const Fact& operand) {
  if (operand.types == 0) return {Fact()};
  if (operand.constant)
    if (const Object value = foldOperation("UnaryOp", {op.object(), constantNode(operand)}))
      return {Fact::ofConstant(value), true};
  if (op.is(Kind::Not)) return {Fact::ofTypes(Fact::Bool), operand.isOnly(Fact::kScalars)};
  if (!operand.isOnly(Fact::kNumbers)) return {};
  // `~True` warns.
  if (op.is(Kind::Invert)) return {Fact::ofTypes(Fact::Int), operand.isOnly(Fact::Int)};
  const Fact ofFloats = Fact::ofTypes(operand.types & Fact::Float);
  if (operand.isOnly(Fact::Float)) return {ofFloats, true};
  return {ofFloats.join(op.is(Kind::USub) ? Fact::integer(-operand.high, -operand.low)
                                          : Fact::integer(operand.low, operand.high)),
          true};
}

Evaluation applyComparison(Kind op, const Fact& left, const Fact& right) {
  constexpr Kind kInOrderOfCPython[] = {Kind::Lt, Kind::LtE, Kind::Eq, Kind::NotEq, Kind::Gt, Kind::GtE};
  if (left.types == 0 || right.types == 0) return {Fact()};
  const Kind* rich = std::ranges::find(kInOrderOfCPython, op);
  if (rich == std::end(kInOrderOfCPython)) return {Fact::ofTypes(Fact::Bool)};
  const Fact both = left.join(right);
  if (!both.isOnly(Fact::kScalars)) return {};
  const bool isSafe =
      op == Kind::Eq || op == Kind::NotEq || both.isOnly(Fact::kNumbers) || both.isOnly(Fact::Str);
  if (!isSafe || !left.constant || !right.constant) return {Fact::ofTypes(Fact::Bool), isSafe};
  const int code = static_cast<int>(rich - kInOrderOfCPython);
  return {
      Fact::ofConstant(Object::take(PyObject_RichCompare(left.constant.get(), right.constant.get(), code))),
      true};
}

Evaluation applyLibraryFunction(const std::string& name, const std::vector<Fact>& arguments) {
  if (arguments.empty()) return {};
  if (std::ranges::count(arguments, 0U, &Fact::types) != 0) return {Fact()};
  const std::string module = name.substr(0, name.find('.')), member = name.substr(name.find('.') + 1);
  const bool givesFloat = llvm::is_contained(kFloatFunctions, name);
  Evaluation result = givesFloat             ? Evaluation{Fact::ofTypes(Fact::Float)}
                      : module == "builtins" ? applyBuiltin(member, arguments)
                                             : Evaluation();
  std::vector<Object> constants;
  for (const Fact& argument : arguments)
    if (!constants.emplace_back(argument.constant)) return result;
  if (!givesFloat && !result.isSafe) return result;
  const Object value = Object::import(module.c_str())[member.c_str()].tryCall(constants);
  return value ? Evaluation{Fact::ofConstant(value), true} : result;
}

Fact itemOfRange(const std::vector<Fact>& arguments) {
  if (std::ranges::count(arguments, 0U, &Fact::types) != 0) return {};
  if (arguments.empty()) return Fact::unknown();
  // `__index__` may give anything.
  const auto bound = [&](size_t index) {
    return arguments[index].isOnly(Fact::kIntegers) ? arguments[index] : Fact::ofTypes(Fact::Int);
  };
  const Fact start = arguments.size() == 1 ? Fact::integer(0, 0) : bound(0);
  const Fact stop = bound(arguments.size() == 1 ? 0 : 1);
  if (arguments.size() <= 2)
    return Fact::integer(start.low, std::min(stop.high, start.high + kBeyondCounting));
  return Fact::integer(std::min(start.low, stop.low), std::max(start.high, stop.high));
}

} // namespace hasten::bytecode
