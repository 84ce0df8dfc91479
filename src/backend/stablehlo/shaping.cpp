// The functions that rearrange an array. Where NumPy gives a view, so do they.

#include "backend/stablehlo/arrays.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::stablehlo {
namespace {

using Step = ViewStep::Kind;

Shape shapeOfItem(const Call& call) { return call.tensor(0).shape(); }

/// True if NumPy is sure to hold the view in C order.
bool isDenseView(const State& state, const Item& array) {
  const Cell& cell = state.heap.at(array.cell);
  Shape shape = cell.slots[0].value.shape();
  for (const ViewStep& step : array.view) {
    if (step.kind == Step::Transpose || step.kind == Step::Reverse) return false;
    const Shape& sizes = step.kind == Step::Window ? step.window.sizes : step.numbers;
    if (step.kind == Step::Window) {
      const auto first = std::ranges::find_if(sizes, [](int64_t size) { return size != 1; }) - sizes.begin();
      for (int64_t axis = first; axis < std::ssize(sizes); ++axis)
        if (step.window.strides[axis] != 1 || (axis > first && sizes[axis] != shape[axis])) return false;
    }
    shape = sizes;
  }
  return cell.isDense;
}

/// A scalar's methods give a scalar where they can.
Item rearranged(const Call& call, ViewStep step) {
  Item view = viewOf(asArray(call.state, call[0]), std::move(step));
  return call[0].is(Item::Kind::Scalar) && typeOfArray(call.state, view).shape.empty() ? call[0] : view;
}

Item reshaped(const Call& call) {
  const Value x = call.tensor(0);
  const int64_t size = sizeOf(x.shape());
  if (call.name == "flatten") return newArray(call.state, reshape(x, {size}));
  const Shape wanted =
      call.name == "ravel" ? Shape{size} : constantInts(call.state, call[1], "the shape of an array");
  Shape shape = wanted;
  if (const auto unknown = std::ranges::find(shape, -1); unknown != shape.end()) {
    *unknown = 1;
    *unknown = sizeOf(shape) > 0 ? size / sizeOf(shape) : -1;
  }
  if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; }) || sizeOf(shape) != size)
    throw Refusal("the shape " + shapeText(x.shape()) + " cannot be reshaped to " + shapeText(wanted));
  // Whether NumPy makes a view of any other depends on its strides.
  if (!call[0].is(Item::Kind::Array) || isDenseView(call.state, call[0]))
    return rearranged(call, {Step::Reshape, shape});
  return standIn(call.state, call[0], reshape(x, shape));
}

Item transposed(const Call& call) {
  const int64_t rank = std::ssize(shapeOfItem(call));
  Axes order = axesBelow(rank);
  if (call.name == "swapaxes")
    std::swap(order[axisOf(call.state, call[1], rank)], order[axisOf(call.state, call[2], rank)]);
  else if (call.has(1))
    order = axesOf(call.state, call[1], rank);
  else
    std::ranges::reverse(order);
  if (std::ssize(order) != rank) throw Refusal("`transpose` needs each axis");
  return rearranged(call, {Step::Transpose, order});
}

Item withNewAxes(const Call& call) {
  Shape shape = shapeOfItem(call);
  Axes axes = axesOf(call.state, call[1],
                     std::ssize(shape) + std::ssize(constantInts(call.state, call[1], "an axis")));
  std::ranges::sort(axes);
  for (const int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  return viewOf(asArray(call.state, call[0]), {Step::Reshape, shape});
}

Item squeezed(const Call& call) {
  const Shape whole = shapeOfItem(call);
  const Axes axes = axesOf(call.state, call[1], std::ssize(whole));
  Shape shape;
  for (const auto [axis, extent] : llvm::enumerate(whole)) {
    const bool isNamed = llvm::is_contained(axes, static_cast<int64_t>(axis));
    if (isNamed && extent != 1 && call.has(1)) throw Refusal("only an axis of length 1 can be squeezed out");
    if (!isNamed || extent != 1) shape.push_back(extent);
  }
  return rearranged(call, {Step::Reshape, shape});
}

Item flipped(const Call& call) {
  const Value x = call.tensor(0);
  if (x.rank() == 0) return arrayOrScalar(call.state, x);
  return rearranged(call, {Step::Reverse, axesOf(call.state, call[1], x.rank())});
}

Item broadcastTo(const Call& call) {
  const Shape shape = constantInts(call.state, call[1], "the shape of an array");
  if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; })) throw PathFails();
  return standIn(call.state, call[0], broadcast(call.tensor(0), shape));
}

Item joined(const Call& call) {
  if (!call[0].isSequence() || call[0].items.empty())
    throw Refusal("for XLA, `" + call.name + "` takes a tuple or list of arrays");
  Values parts;
  Dtype dtype = kBool;
  for (const Item& item : call[0].items)
    dtype = promoted(dtype, parts.emplace_back(tensorOf(call.state, item)).dtype());
  const bool isStack = call.name == "stack";
  int64_t axis = call.name == "hstack" && parts[0].rank() > 1 ? 1 : 0;
  if (call.arguments.size() > 1 && call.has(1)) axis = axisOf(call.state, call[1], parts[0].rank() + isStack);
  for (Value& part : parts) {
    Shape shape = part.shape();
    if (isStack && axis <= part.rank()) shape.insert(shape.begin() + axis, 1);
    const size_t leastRank = call.name == "vstack" ? 2 : call.name == "hstack" ? 1 : 0;
    while (shape.size() < leastRank) shape.insert(shape.begin(), 1);
    part = reshape(convert(part, dtype), shape);
    if (part.rank() == parts[0].rank() && axis < part.rank()) shape[axis] = parts[0].shape()[axis];
    if (shape != parts[0].shape() || axis >= part.rank())
      throw Refusal("`" + call.name + "` cannot join the shapes " + shapeText(parts[0].shape()) + " and " +
                    shapeText(part.shape()));
  }
  return newArray(call.state, concatenate(parts, axis));
}

Item rolled(const Call& call) {
  const Value whole = call.tensor(0), x = call.has(2) ? whole : reshape(whole, {sizeOf(whole.shape())});
  const int64_t axis = call.has(2) ? axisOf(call.state, call[2], x.rank()) : 0, extent = x.shape()[axis];
  const Value shift = indexOf(call.state, call[1], "a shift");
  if (extent == 0) return newArray(call.state, whole);
  const Value length = like(shift, extent);
  Window window{Values(x.rank(), like(shift, 0)), x.shape(), Shape(x.rank(), 1)};
  window.starts[axis] = binary("remainder", length - binary("remainder", shift, length), length);
  return newArray(call.state, reshape(readWindow(concatenate({x, x}, axis), window), whole.shape()));
}

Item differences(const Call& call) {
  const Value x = call.tensor(0);
  const int64_t axis =
      axisOf(call.state, call.has(1) ? call[1] : Item::number(x.graph().integer(-1)), x.rank());
  const int64_t extent = x.shape()[axis];
  if (extent == 0) return newArray(call.state, x);
  const Value later = sliceAlong(x, axis, 1, extent), earlier = sliceAlong(x, axis, 0, extent - 1);
  return newArray(call.state, x.dtype().isBool() ? later ^ earlier : later - earlier);
}

} // namespace

llvm::ArrayRef<Routine> shapingRoutines() {
  static constexpr Routine kRoutines[] = {{"reshape", "a shape+", reshaped},
                                          {"ravel flatten", "a", reshaped},
                                          {"transpose", "a axes+?", transposed},
                                          {"swapaxes", "a axis1 axis2", transposed},
                                          {"expand_dims", "a axis", withNewAxes},
                                          {"squeeze", "a axis?", squeezed},
                                          {"flip", "m axis?", flipped},
                                          {"broadcast_to", "array shape", broadcastTo},
                                          {"concatenate stack", "arrays axis?", joined},
                                          {"vstack hstack", "tup", joined},
                                          {"roll", "a shift axis?", rolled},
                                          {"diff", "a * axis?", differences}};
  return kRoutines;
}

} // namespace hasten::stablehlo
