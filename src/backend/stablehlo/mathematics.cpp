#include "backend/stablehlo/mathematics.h"

#include <cmath>
#include <numbers>

namespace hasten::stablehlo {
namespace {

Value magnitude(Value x) { return unary("abs", x); }
Value withSignOf(Value x, Value sign) {
  const Value size = magnitude(x);
  return select(hasSignBit(sign), unary("negate", size), size);
}

/// True where truncating the quotient has rounded it up.
Value wasRoundedUp(Value rest, Value divisor) {
  return ~isZero(rest) & (isNegative(rest) ^ isNegative(divisor));
}

/// It is exact at the powers of the base, which `int(log2(n))` relies on.
Value logarithm(Value x, double base) {
  const Value near = unary("log", x) / realLike(x, std::log(base));
  const Value whole = unary("round_nearest_even", near);
  return select(compare("EQ", binary("power", realLike(x, base), whole), x), whole, near);
}

Value hypotenuse(Value a, Value b) {
  a = magnitude(a), b = magnitude(b);
  const Value longer = binary("maximum", a, b), infinity = realLike(a, INFINITY);
  // Scaling by a power of two is exact, and keeps the squares in range.
  const double far = a.dtype().size == 4 ? 0x1p50 : 0x1p500, factor = a.dtype().size == 4 ? 0x1p90 : 0x1p600;
  const Value scale =
      select(compare("GT", longer, realLike(a, far)), realLike(a, 1 / factor),
             select(compare("LT", longer, realLike(a, 1 / far)), realLike(a, factor), like(a, 1)));
  const Value x = a * scale, y = b * scale;
  return select(compare("EQ", a, infinity) | compare("EQ", b, infinity), infinity,
                unary("sqrt", x * x + y * y) / scale);
}

Value functionOfOne(const std::string& name, Value x) {
  static const std::map<std::string_view, const char*> kOperations = {
      {"sin", "sine"},         {"cos", "cosine"},
      {"tan", "tan"},          {"tanh", "tanh"},
      {"exp", "exponential"},  {"expm1", "exponential_minus_one"},
      {"log", "log"},          {"log1p", "log_plus_one"},
      {"sqrt", "sqrt"},        {"cbrt", "cbrt"},
      {"fabs", "abs"},         {"floor", "floor"},
      {"ceil", "ceil"},        {"rint", "round_nearest_even"},
      {"asin", "chlo.asin"},   {"acos", "chlo.acos"},
      {"atan", "chlo.atan"},   {"sinh", "chlo.sinh"},
      {"cosh", "chlo.cosh"},   {"asinh", "chlo.asinh"},
      {"acosh", "chlo.acosh"}, {"atanh", "chlo.atanh"},
      {"erf", "chlo.erf"},     {"erfc", "chlo.erfc"}};
  if (const auto found = kOperations.find(name); found != kOperations.end()) return unary(found->second, x);
  if (name == "log2" || name == "log10") return logarithm(x, name == "log2" ? 2 : 10);
  if (name == "exp2") return binary("power", like(x, 2), x);
  if (name == "radians") return x * realLike(x, std::numbers::pi / 180);
  if (name == "degrees") return x * realLike(x, 180 / std::numbers::pi);
  return name == "trunc" ? select(isNegative(x), unary("ceil", x), unary("floor", x)) : Value();
}

Value functionOfTwo(const std::string& name, Value a, Value b) {
  if (name == "pow" || name == "fmod") return binary(name == "pow" ? "power" : "remainder", a, b);
  if (name == "atan2") return binary("atan2", a, b);
  if (name == "copysign") return withSignOf(a, b);
  if (name == "hypot") return hypotenuse(a, b);
  if (name != "logaddexp") return {};
  const Value gap = unary("negate", magnitude(a - b));
  return select(compare("EQ", a, b), a + realLike(a, std::numbers::ln2),
                binary("maximum", a, b) + unary("log_plus_one", unary("exponential", gap)));
}

} // namespace

Value floorQuotient(Value a, Value b) {
  if (a.dtype().kind == 'u') return a / b;
  const Value rest = binary("remainder", a, b);
  const Value excess = convert(wasRoundedUp(rest, b), a.dtype());
  if (a.dtype().isInt()) return a / b - excess;
  // That is a division of an exact multiple, so it is at most a rounding away from a whole number.
  const Value near = (a - rest) / b - excess, whole = unary("floor", near), plain = a / b;
  const Value quotient = select(compare("GT", near - whole, realLike(a, 0.5)), whole + like(a, 1), whole);
  return select(isZero(b), plain, select(isZero(near), withSignOf(like(a, 0), plain), quotient));
}

Value floorRemainder(Value a, Value b) {
  const Value rest = binary("remainder", a, b);
  if (a.dtype().kind == 'u') return rest;
  const Value floored = select(wasRoundedUp(rest, b), rest + b, rest);
  return a.dtype().isInt() ? floored : select(isZero(rest), withSignOf(like(a, 0), b), floored);
}

Value isFinite(Value x) { return compare("LT", magnitude(x), realLike(x, INFINITY)); }

Value hasSignBit(Value x) {
  if (x.real()) return x.graph().truth(std::signbit(*x.real()));
  const Type bits{{'i', x.dtype().size}, x.shape()};
  return isNegative(x.graph().append({Operation::Form::Typed, "stablehlo.bitcast_convert", {x}}, bits));
}

Value mathFunction(const std::string& name, const Values& arguments) {
  if (arguments.size() == 1) return functionOfOne(name, arguments[0]);
  return arguments.size() == 2 ? functionOfTwo(name, arguments[0], arguments[1]) : Value();
}

} // namespace hasten::stablehlo
