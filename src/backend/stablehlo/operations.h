// StableHLO's operations. Those on constant scalars are folded, which is how shapes come to be known.
// The operands of an elementwise one have one dtype and shape, except that a scalar goes with any shape.
#pragma once

#include "backend/stablehlo/graph.h"

namespace hasten::stablehlo {

/// `name` is that of an elementwise operation, as in "sine". With a prefix, as in "chlo.erf", it is CHLO's.
Value unary(const std::string& name, Value x);
Value binary(const std::string& name, Value a, Value b);
/// `relation` is one of EQ, NE, LT, LE, GT and GE.
Value compare(const std::string& relation, Value a, Value b);
Value select(Value condition, Value a, Value b);
Value convert(Value x, Dtype dtype);

/// The constant scalar that each element is. Null if there is none.
Value constantIn(Value x);
/// A constant scalar of the same dtype.
inline Value like(Value x, int64_t number) { return x.graph().integer(number, x.dtype()); }
inline Value realLike(Value x, double number) { return x.graph().real(number, x.dtype()); }

inline Value operator+(Value a, Value b) { return binary("add", a, b); }
inline Value operator-(Value a, Value b) { return binary("subtract", a, b); }
inline Value operator*(Value a, Value b) { return binary("multiply", a, b); }
inline Value operator/(Value a, Value b) { return binary("divide", a, b); }
inline Value operator&(Value a, Value b) { return binary("and", a, b); }
inline Value operator|(Value a, Value b) { return binary("or", a, b); }
inline Value operator^(Value a, Value b) { return binary("xor", a, b); }
inline Value operator~(Value x) { return unary("not", x); }
inline Value isZero(Value x) { return compare("EQ", x, like(x, 0)); }
inline Value isNegative(Value x) { return compare("LT", x, like(x, 0)); }
inline Value isNan(Value x) { return compare("NE", x, x); }

/// By NumPy's rule. Throws Refusal if the shapes do not fit.
Shape broadcastShape(const Shape& a, const Shape& b);
Value broadcast(Value x, const Shape& shape);
Value zeros(Graph& graph, const Type& type);
/// Each element is its index along the axis.
Value iota(Graph& graph, const Shape& shape, int64_t axis);

Value reshape(Value x, const Shape& shape);
Value transpose(Value x, const Axes& order);
Value reverse(Value x, const Axes& axes);
Value concatenate(const Values& parts, int64_t axis);
Value sliceAlong(Value x, int64_t axis, int64_t start, int64_t end);

/// Evenly spaced elements, all in bounds. The starts are int64 scalars, and the strides are positive.
struct Window {
  Values starts;
  Shape sizes;
  Shape strides;
  bool operator==(const Window&) const = default;
};
Value readWindow(Value x, const Window& window);
Value withWindow(Value x, const Window& window, Value contents);

/// The indexes have one shape and are in bounds. They go with the axes from `first` on, and replace them.
Value gather(Value x, int64_t first, const Values& indexes);

/// `name` is that of a binary operation.
Value reduce(const std::string& name, Value x, Value start, const Axes& axes);
/// Each element is the reduction of those up to it.
Value accumulate(const std::string& name, Value x, Value start, int64_t axis);
/// A scalar.
Value allOf(Value truths);
/// The first `batch` axes are shared, and the product is summed over one axis of each.
Value dot(Value a, Value b, int64_t batch, int64_t axisOfA, int64_t axisOfB);

Axes axesBelow(int64_t count);
/// As Python writes a tuple.
std::string shapeText(const Shape& shape);

} // namespace hasten::stablehlo
