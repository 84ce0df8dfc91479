// Subscripts. Ints and slices give a view, and arrays of ints gather. An index that is out of bounds leaves
// the call to Python, where XLA would clamp it.

#include "backend/stablehlo/arrays.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::stablehlo {
namespace {

using KeyKind = Item::Kind;

/// A sum of multiples of values, by their numbers. That shows `x[i:i + 3]` to have three elements.
struct LinearSum {
  std::map<size_t, uint64_t> factors;
  uint64_t constant = 0;
  int visits = 0;

  void add(Value value, uint64_t factor) {
    constexpr int kMostVisits = 256;
    if (value.integer()) return void(constant += factor * *value.integer());
    const Operation* maker = ++visits < kMostVisits ? value->maker : nullptr;
    const std::string name = maker != nullptr ? maker->name : "";
    if (name == "stablehlo.add" || name == "stablehlo.subtract") {
      add(maker->operands[0], factor);
      return add(maker->operands[1], name == "stablehlo.add" ? factor : -factor);
    }
    if (name == "stablehlo.multiply")
      for (const size_t side : {0, 1})
        if (const std::optional<int64_t> scale = maker->operands[side].integer())
          return add(maker->operands[1 - side], factor * *scale);
    if ((factors[value->number] += factor) == 0) factors.erase(value->number);
  }
};

struct AxisSlice {
  Value start;
  int64_t size = 0;
  int64_t stride = 1;
  /// The axis is reversed first.
  bool isReversed = false;
};

AxisSlice sliceOfAxis(State& state, const Item& key, int64_t extent) {
  Graph& graph = state.graph();
  const int64_t given =
      key.items[2].is(KeyKind::None) ? 1 : constantInt(state, key.items[2], "a slice's step");
  if (given == 0) throw PathFails();
  const bool isReversed = given < 0;
  const int64_t stride = std::abs(std::clamp(given, -extent - 1, extent + 1));
  const auto count = [&](int64_t length) { return length <= 0 ? 0 : (length - 1) / stride + 1; };
  Values bounds;
  for (const Item& bound : llvm::ArrayRef(key.items).take_front(2))
    bounds.push_back(bound.is(KeyKind::None) ? Value() : indexOf(state, bound, "a slice's bound"));

  if (std::ranges::all_of(bounds, [](Value bound) { return !bound || bound.integer(); })) {
    const auto place = [&](Value bound, int64_t ifNone) {
      if (!bound) return ifNone;
      const int64_t index =
          *bound.integer() < 0 ? std::max(*bound.integer(), -extent - 1) + extent : *bound.integer();
      return std::clamp(isReversed ? extent - 1 - index : index, int64_t{0}, extent);
    };
    const int64_t start = place(bounds[0], 0);
    return {graph.integer(start), count(place(bounds[1], extent) - start), stride, isReversed};
  }
  LinearSum length;
  if (bounds[0] && bounds[1]) length.add(bounds[1], 1), length.add(bounds[0], -1);
  if (!bounds[0] || !bounds[1] || !length.factors.empty() || isReversed)
    throw Unsettled("the length of a slice has to be a constant for XLA, as that of `x[i:i + 3]` is");
  const auto size = static_cast<int64_t>(length.constant);
  if (size < 0 || size > extent)
    throw Unsettled("a slice whose bounds are not constants has to fit its axis");
  state.require(~isNegative(bounds[0]) & compare("LE", bounds[0], graph.integer(extent - size)));
  return {bounds[0], count(size), stride};
}

Value checkedPlace(State& state, Value index, int64_t extent) {
  if (extent == 0 && sizeOf(index.shape()) != 0) throw PathFails();
  const Value end = like(index, extent), place = select(isNegative(index), index + end, index);
  state.require(~isNegative(place) & compare("LT", place, end));
  return place;
}

bool isArrayKey(const Item& key) {
  return key.is(KeyKind::Array) || key.is(KeyKind::Either) || key.isSequence();
}
bool takesAxis(const Item& key) { return !key.is(KeyKind::None) && !key.is(KeyKind::Ellipsis); }
bool picksPlaces(const Item& key) { return takesAxis(key) && !key.is(KeyKind::Slice); }

struct Selection {
  Item view;
  /// Arrays of places, for the view's axes from `firstGathered` on.
  Values places;
  int64_t firstGathered = 0;
  bool isElement = false;
};

/// With the ellipsis spelled out, so that each axis has a key.
std::vector<Item> keysOfEachAxis(std::vector<Item> keys, int64_t rank) {
  const int64_t spare = rank - std::ranges::count_if(keys, takesAxis);
  if (spare < 0) throw Refusal("there are too many indices for " + std::to_string(rank) + " dimensions");
  const auto ellipses = std::ranges::count(keys, KeyKind::Ellipsis, &Item::kind);
  if (ellipses > 1) throw Refusal("an index can only have a single ellipsis");
  // NumPy moves the axes of such indexes to the front.
  const auto first = std::ranges::find_if(keys, picksPlaces);
  if (std::ranges::any_of(keys, isArrayKey) &&
      !std::all_of(first, first + std::ranges::count_if(keys, picksPlaces), picksPlaces))
    throw Refusal("XLA needs the arrays and ints of an index to be next to one another");
  auto place = std::ranges::find(keys, KeyKind::Ellipsis, &Item::kind);
  if (ellipses == 1) place = keys.erase(place);
  keys.insert(place, spare, {.kind = KeyKind::Slice, .items = std::vector(3, Item{KeyKind::None})});
  return keys;
}

Selection selectionOf(State& state, const Item& array, const Item& subscript) {
  const std::vector<Item> keys = subscript.is(KeyKind::Tuple) ? subscript.items : std::vector{subscript};
  const Shape whole = typeOfArray(state, array).shape;
  Selection selection{array};
  Window window;
  Axes reversed;
  Shape shape;
  for (const Item& key : keysOfEachAxis(keys, std::ssize(whole))) {
    if (key.is(KeyKind::None)) {
      shape.push_back(1);
      continue;
    }
    const int64_t axis = std::ssize(window.sizes), extent = whole[axis];
    AxisSlice slice{state.graph().integer(0), extent};
    if (key.is(KeyKind::Slice)) {
      slice = sliceOfAxis(state, key, extent);
    } else if (isArrayKey(key)) {
      const Value indexes = tensorOf(state, key);
      if (indexes.dtype().isBool())
        throw Refusal("the shape of what a mask selects is not a constant; use `where`");
      if (!indexes.dtype().isInt()) throw Refusal("an array that is an index has to hold ints");
      if (selection.places.empty()) selection.firstGathered = std::ssize(shape);
      selection.places.push_back(checkedPlace(state, cast(state, indexes, kInt64, true), extent));
    } else {
      slice = {checkedPlace(state, indexOf(state, key, "an index"), extent), 1};
    }
    if (key.is(KeyKind::Slice) || isArrayKey(key)) shape.push_back(slice.size);
    if (slice.isReversed) reversed.push_back(axis);
    window.starts.push_back(slice.start);
    window.sizes.push_back(slice.size);
    window.strides.push_back(slice.stride);
  }
  if (!reversed.empty()) selection.view = viewOf(selection.view, {ViewStep::Kind::Reverse, reversed});
  selection.view =
      viewOf(viewOf(selection.view, {ViewStep::Kind::Window, {}, window}), {ViewStep::Kind::Reshape, shape});
  selection.isElement = shape.empty() && !llvm::is_contained(keys, Item{KeyKind::Ellipsis});
  return selection;
}

} // namespace

Item subscript(State& state, const Item& array, const Item& key) {
  Selection selection = selectionOf(state, asArray(state, array), key);
  if (selection.places.empty() && !selection.isElement) return selection.view;
  const Value contents = tensorOf(state, selection.view);
  if (selection.isElement) return {KeyKind::Scalar, contents};
  Shape shape;
  for (const Value places : selection.places) shape = broadcastShape(shape, places.shape());
  for (Value& places : selection.places) places = broadcast(places, shape);
  const Value gathered = gather(contents, selection.firstGathered, selection.places);
  return llvm::is_contained(key.items, Item{KeyKind::Ellipsis}) ? newArray(state, gathered)
                                                                : arrayOrScalar(state, gathered);
}

void storeSubscript(State& state, const Item& array, const Item& key, const Item& value) {
  const Item whole = unified(state, array);
  if (!whole.is(KeyKind::Array)) throw Refusal("this stores into " + describe(state, whole));
  const Type type = typeOfArray(state, whole);
  Value contents = cast(state, tensorOf(state, value), type.dtype, !value.is(KeyKind::Array));
  if (key.is(KeyKind::Array) && typeOfArray(state, key) == Type{kBool, type.shape} && contents.rank() == 0) {
    const Value mask = tensorOf(state, key);
    return overwrite(state, whole, select(mask, contents, tensorOf(state, whole)));
  }
  const Selection selection = selectionOf(state, whole, key);
  if (!selection.places.empty())
    throw Refusal("a store through an array of indexes is not translated for XLA");
  const Shape shape = typeOfArray(state, selection.view).shape;
  while (!selection.isElement && value.is(KeyKind::Array) && contents.rank() > std::ssize(shape) &&
         contents.shape()[0] == 1)
    contents = reshape(contents, Shape(contents.shape().begin() + 1, contents.shape().end()));
  overwrite(state, selection.view, broadcast(contents, shape));
}

} // namespace hasten::stablehlo
