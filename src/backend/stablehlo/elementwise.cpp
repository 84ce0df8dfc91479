#include "backend/stablehlo/operations.h"

#include <cmath>

namespace hasten::stablehlo {
namespace {

using Form = Operation::Form;

std::optional<int64_t> foldedInts(const std::string& name, int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a), y = static_cast<uint64_t>(b);
  if (name == "add") return x + y;
  if (name == "subtract") return x - y;
  if (name == "multiply") return x * y;
  if (name == "and") return a & b;
  if (name == "or") return a | b;
  if (name == "xor") return a ^ b;
  if (name == "shift_left") return y < 64 ? x << y : 0;
  if (name == "shift_right_arithmetic") return a >> std::min<uint64_t>(y, 63);
  if (b == 0 || (a == INT64_MIN && b == -1)) return std::nullopt;
  if (name == "divide") return a / b;
  return name == "remainder" ? std::optional(a % b) : std::nullopt;
}

std::optional<double> foldedFloats(const std::string& name, double a, double b) {
  if (name == "add") return a + b;
  if (name == "subtract") return a - b;
  if (name == "multiply") return a * b;
  if (name == "divide") return a / b;
  if (name == "power") return std::pow(a, b);
  return name == "remainder" ? std::optional(std::fmod(a, b)) : std::nullopt;
}

template <class Number>
bool holds(const std::string& relation, Number a, Number b) {
  if (relation == "EQ" || relation == "NE") return (a == b) == (relation == "EQ");
  if (relation == "LT" || relation == "LE") return relation == "LT" ? a < b : a <= b;
  return relation == "GT" ? a > b : a >= b;
}

/// What `x & known` or `x | known` is, or what an int's `x + 0` and `x * 1` are. Null otherwise.
Value withIdentity(const std::string& name, Value x, Value known) {
  const std::optional<int64_t> number = known.integer();
  if (!number) return {};
  if (x.dtype().isBool() && (name == "and" || name == "or"))
    return (*number != 0) == (name == "and") ? x : broadcast(known, x.shape());
  return (name == "add" && *number == 0) || (name == "multiply" && *number == 1) ? x : Value();
}

bool isNegationOf(Value a, Value b) {
  return a->maker != nullptr && a->maker->name == "stablehlo.not" && a->maker->operands[0] == b;
}

/// XLA takes `x + 0.0` for `x`, which is wrong for a negative zero. Null unless this is such a sum.
Value plusZero(const std::string& name, Value x, Value other, const Shape& shape) {
  const Value known = constantIn(other);
  if (!x.dtype().isFloat() || !known || known.real() != 0.0 ||
      std::signbit(*known.real()) != (name == "subtract"))
    return {};
  return broadcast(select(isZero(x), like(x, 0), x), shape);
}

const Shape& widerShape(Value a, Value b) { return a.rank() == 0 ? b.shape() : a.shape(); }

} // namespace

Value constantIn(Value x) {
  const Operation* maker = x->maker;
  if (maker == nullptr) return x->bits ? x : Value();
  constexpr std::string_view kMoves[] = {
      "stablehlo.broadcast_in_dim", "stablehlo.reshape",   "stablehlo.slice",
      "stablehlo.dynamic_slice",    "stablehlo.transpose", "stablehlo.reverse"};
  return std::ranges::count(kMoves, maker->name) != 0 ? constantIn(maker->operands[0]) : Value();
}

Value unary(const std::string& name, Value x) {
  Graph& graph = x.graph();
  if (name.starts_with("chlo.")) return graph.append({Form::Client, name, {x}}, x->type);
  if (name == "not" && x.dtype().isBool()) {
    if (x.integer()) return graph.truth(*x.integer() == 0);
    if (x->maker != nullptr && x->maker->name == "stablehlo.not") return x->maker->operands[0];
  }
  if (x.dtype() == kFloat64 && x.real()) {
    const double known = *x.real();
    if (name == "negate" || name == "abs") return graph.real(name == "abs" ? std::abs(known) : -known);
    if (name == "floor" || name == "sqrt")
      return graph.real(name == "sqrt" ? std::sqrt(known) : std::floor(known));
    if (name == "round_nearest_even") return graph.real(std::nearbyint(known));
  }
  return graph.append({Form::OneType, "stablehlo." + name, {x}}, x->type);
}

Value binary(const std::string& name, Value a, Value b) {
  Graph& graph = a.graph();
  const Dtype dtype = a.dtype();
  if (a->bits && b->bits && (dtype == kInt64 || dtype.isBool()))
    if (const std::optional<int64_t> known = foldedInts(name, *a->bits, *b->bits))
      return graph.integer(*known, dtype);
  if (a->bits && b->bits && dtype == kFloat64)
    if (const std::optional<double> known = foldedFloats(name, *a.real(), *b.real()))
      return graph.real(*known);
  if (const Value same = withIdentity(name, a, b)) return same;
  if (const Value same = withIdentity(name, b, a)) return same;
  if (dtype.isBool() && a.rank() == 0 && name == "or" && (isNegationOf(a, b) || isNegationOf(b, a)))
    return graph.truth(true);
  const Shape& shape = widerShape(a, b);
  if (name == "add" || name == "subtract") {
    if (const Value sum = plusZero(name, a, b, shape)) return sum;
    if (const Value sum = name == "add" ? plusZero(name, b, a, shape) : Value()) return sum;
    a = graph.rounded(a), b = graph.rounded(b);
  }
  return graph.append({Form::OneType, "stablehlo." + name, {broadcast(a, shape), broadcast(b, shape)}},
                      {dtype, shape});
}

Value compare(const std::string& relation, Value a, Value b) {
  Graph& graph = a.graph();
  if (a->bits && b->bits)
    return graph.truth(a.dtype().isFloat() ? holds(relation, *a.real(), *b.real())
                                           : holds(relation, *a->bits, *b->bits));
  const Shape& shape = widerShape(a, b);
  return graph.append(
      {Form::Typed, "stablehlo.compare " + relation + ",", {broadcast(a, shape), broadcast(b, shape)}},
      {kBool, shape});
}

Value select(Value condition, Value a, Value b) {
  const Shape& shape = condition.rank() == 0 ? widerShape(a, b) : condition.shape();
  if (condition.integer() || a == b) return broadcast(condition.integer() == 0 ? b : a, shape);
  if (a.dtype().isBool() && shape.empty()) {
    if (a.integer()) return *a.integer() != 0 ? condition | b : ~condition & b;
    if (b.integer()) return *b.integer() != 0 ? ~condition | a : condition & a;
  }
  return a.graph().append(
      {Form::Typed, "stablehlo.select", {condition, broadcast(a, shape), broadcast(b, shape)}},
      {a.dtype(), shape});
}

Value convert(Value x, Dtype dtype) {
  Graph& graph = x.graph();
  if (x.dtype() == dtype) return x;
  if (dtype.isBool()) return compare("NE", x, like(x, 0));
  if (const Value known = constantIn(x); known && known != x)
    return broadcast(convert(known, dtype), x.shape());
  if (const std::optional<int64_t> n = x.integer()) {
    if (dtype.isFloat() && dtype.size == 4) return graph.real(static_cast<float>(*n), dtype);
    if (dtype.isFloat() || (dtype.lowest() <= *n && *n <= dtype.highest())) return graph.integer(*n, dtype);
  } else if (const std::optional<double> known = x.real()) {
    if (dtype.isFloat()) return graph.real(*known, dtype);
    if (dtype == kInt64 && std::abs(*known) < 0x1p63) return graph.integer(static_cast<int64_t>(*known));
  }
  return graph.append({Form::Typed, "stablehlo.convert", {x}}, {dtype, x.shape()});
}

} // namespace hasten::stablehlo
