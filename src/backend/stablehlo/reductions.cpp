// Reductions and products. XLA chooses the order in which floats are added.

#include "backend/stablehlo/arrays.h"

#include <cmath>
#include <llvm/ADT/STLExtras.h>

namespace hasten::stablehlo {
namespace {

Shape withUnitAxes(Shape shape, const Axes& axes) {
  for (const int64_t axis : axes) shape[axis] = 1;
  return shape;
}

int64_t countAlong(Value x, const Axes& axes) {
  int64_t count = 1;
  for (const int64_t axis : axes) count *= x.shape()[axis];
  return count;
}

/// `keepdims` is the call's last parameter.
Item reduced(const Call& call, Value x, const Axes& axes, Value result) {
  const bool keeps = constantFlag(call.state, call.arguments.back(), false);
  return arrayOrScalar(call.state, keeps ? reshape(result, withUnitAxes(x.shape(), axes)) : result);
}

Value sumAlong(Value x, const Axes& axes) { return reduce("add", x, like(x, 0), axes); }

/// In the dtype that the call's third argument gives, or else the one that NumPy sums in.
Value summands(const Call& call) {
  const Value x = call.tensor(0);
  const Dtype dtype = dtypeOf(call.state, call[2],
                              x.dtype().isFloat()     ? x.dtype()
                              : x.dtype().kind == 'u' ? kUInt64
                                                      : kInt64);
  if (dtype.isBool()) throw Refusal("`" + call.name + "` in the dtype bool is not translated for XLA");
  return cast(call.state, x, dtype);
}

Value asFloats(Value x) { return x.dtype().isFloat() ? x : convert(x, kFloat64); }

Item total(const Call& call) {
  const Value x = summands(call);
  const Axes axes = axesOf(call.state, call[1], x.rank());
  return reduced(call, x, axes,
                 call.name == "sum" ? sumAlong(x, axes) : reduce("multiply", x, like(x, 1), axes));
}

Item runningTotal(const Call& call) {
  Value x = summands(call);
  if (!call.has(1) || x.rank() == 0) x = reshape(x, {sizeOf(x.shape())});
  const int64_t axis = call.has(1) ? axisOf(call.state, call[1], x.rank()) : 0;
  const bool adds = call.name == "cumsum";
  // Only -0.0 leaves every float as it is.
  const Value start = adds && x.dtype().isFloat() ? realLike(x, -0.0) : like(x, adds ? 0 : 1);
  return newArray(call.state, accumulate(adds ? "add" : "multiply", x, start, axis));
}

Value extremeAlong(Value x, const Axes& axes, bool isMost) {
  if (countAlong(x, axes) == 0) throw PathFails();
  const Dtype dtype = x.dtype();
  if (dtype.isBool()) return reduce(isMost ? "or" : "and", x, like(x, !isMost), axes);
  const Value start = dtype.isFloat()    ? realLike(x, isMost ? -INFINITY : INFINITY)
                      : isMost           ? like(x, dtype.lowest())
                      : dtype == kUInt64 ? ~like(x, 0)
                                         : like(x, dtype.highest());
  return reduce(isMost ? "maximum" : "minimum", x, start, axes);
}

Item extremum(const Call& call) {
  const Value x = call.tensor(0);
  const Axes axes = axesOf(call.state, call[1], x.rank());
  return reduced(call, x, axes, extremeAlong(x, axes, call.name.ends_with("max")));
}

/// The first place of the extreme, or of a NaN.
Item placeOfExtremum(const Call& call) {
  const Value whole = call.tensor(0), x = call.has(1) ? whole : reshape(whole, {sizeOf(whole.shape())});
  const Axes axes{call.has(1) ? axisOf(call.state, call[1], x.rank()) : 0};
  const Value best = reshape(extremeAlong(x, axes, call.name == "argmax"), withUnitAxes(x.shape(), axes));
  Value isBest = compare("EQ", x, broadcast(best, x.shape()));
  if (x.dtype().isFloat()) isBest = isBest | isNan(x);
  const Value places = select(isBest, iota(x.graph(), x.shape(), axes[0]), x.graph().integer(INT64_MAX));
  return reduced(call, whole, call.has(1) ? axes : axesBelow(whole.rank()),
                 extremeAlong(places, axes, false));
}

Item truthOfMany(const Call& call) {
  const Value x = convert(call.tensor(0), kBool);
  const Axes axes = axesOf(call.state, call[1], x.rank());
  if (call.name == "count_nonzero") return reduced(call, x, axes, sumAlong(convert(x, kInt64), axes));
  return reduced(call, x, axes,
                 reduce(call.name == "any" ? "or" : "and", x, like(x, call.name == "all"), axes));
}

Value meanAlong(Value x, const Axes& axes) { return sumAlong(x, axes) / like(x, countAlong(x, axes)); }

Item mean(const Call& call) {
  const Value x = asFloats(call.tensor(0));
  const Axes axes = axesOf(call.state, call[1], x.rank());
  return reduced(call, x, axes, meanAlong(x, axes));
}

Item variance(const Call& call) {
  const Value x = asFloats(call.tensor(0));
  const Axes axes = axesOf(call.state, call[1], x.rank());
  const int64_t lost = call.has(2) ? constantInt(call.state, call[2], "`ddof`") : 0;
  const Value gaps = x - broadcast(reshape(meanAlong(x, axes), withUnitAxes(x.shape(), axes)), x.shape());
  const double freedom = std::max(static_cast<double>(countAlong(x, axes)) - static_cast<double>(lost), 0.0);
  const Value spread = sumAlong(gaps * gaps, axes) / realLike(x, freedom);
  return reduced(call, x, axes, call.name == "std" ? unary("sqrt", spread) : spread);
}

Item norm(const Call& call) {
  const Value x = asFloats(call.tensor(0));
  const Axes axes = axesOf(call.state, call[1], x.rank());
  if (call.has(1) && axes.size() != 1 && axes.size() != 2) throw Refusal("`norm` takes one or two axes");
  return reduced(call, x, axes, unary("sqrt", sumAlong(x * x, axes)));
}

Item product(const Call& call) {
  Value a = call.tensor(0), b = call.tensor(1);
  const Dtype dtype = promoted(a.dtype(), b.dtype());
  const auto mismatch = [&] {
    return Refusal("`" + call.name + "` cannot multiply the shapes " + shapeText(a.shape()) + " and " +
                   shapeText(b.shape()));
  };
  const auto multiplied = [&](Value x, Value y) {
    return callUfunc(call.state, "multiply", {arrayOrScalar(call.state, x), arrayOrScalar(call.state, y)})
        .value();
  };
  if (call.name == "outer")
    return multiplied(reshape(a, {sizeOf(a.shape()), 1}), reshape(b, {sizeOf(b.shape())}));
  if (a.rank() == 0 || b.rank() == 0) return call.name == "dot" ? multiplied(a, b) : throw mismatch();
  if (a.shape().back() != b.shape()[std::max<int64_t>(b.rank() - 2, 0)]) throw mismatch();
  int64_t batch = 0;
  if (call.name == "matmul" && a.rank() >= 2 && b.rank() > 2) {
    const Shape stack =
        broadcastShape({a.shape().begin(), a.shape().end() - 2}, {b.shape().begin(), b.shape().end() - 2});
    for (Value* matrices : {&a, &b}) {
      Shape shape = stack;
      shape.insert(shape.end(), matrices->shape().end() - 2, matrices->shape().end());
      *matrices = broadcast(*matrices, shape);
    }
    batch = std::ssize(stack);
  }
  const Dtype working = dtype.isBool() ? kInt64 : dtype;
  a = convert(a, working), b = convert(b, working);
  return arrayOrScalar(call.state,
                       convert(dot(a, b, batch, a.rank() - 1, std::max<int64_t>(b.rank() - 2, 0)), dtype));
}

} // namespace

llvm::ArrayRef<Routine> reductionRoutines() {
  static constexpr Routine kRoutines[] = {{"sum prod", "a axis? dtype? * keepdims?", total},
                                          {"cumsum cumprod", "a axis? dtype?", runningTotal},
                                          {"min max amin amax", "a axis? * keepdims?", extremum},
                                          {"argmin argmax", "a axis? * keepdims?", placeOfExtremum},
                                          {"any all count_nonzero", "a axis? * keepdims?", truthOfMany},
                                          {"mean", "a axis? * keepdims?", mean},
                                          {"var std", "a axis? * ddof? keepdims?", variance},
                                          {"norm", "x * axis? keepdims?", norm},
                                          {"dot matmul outer", "a b", product}};
  return kRoutines;
}

} // namespace hasten::stablehlo
