#include "backend/stablehlo/arrays.h"

#include <cmath>
#include <llvm/ADT/STLExtras.h>

namespace hasten::stablehlo {
namespace {

using Kind = Item::Kind;

Value throughStep(Value x, const ViewStep& step) {
  switch (step.kind) {
  case ViewStep::Kind::Window: return readWindow(x, step.window);
  case ViewStep::Kind::Reshape: return reshape(x, step.numbers);
  case ViewStep::Kind::Transpose: return transpose(x, step.numbers);
  case ViewStep::Kind::Reverse: return reverse(x, step.numbers);
  }
  return x;
}

Value withView(Value whole, llvm::ArrayRef<ViewStep> steps, Value contents) {
  if (steps.empty()) return contents;
  const ViewStep& step = steps.front();
  const Value part = withView(throughStep(whole, step), steps.drop_front(), contents);
  if (step.kind == ViewStep::Kind::Window) return withWindow(whole, step.window, part);
  if (step.kind == ViewStep::Kind::Reshape) return reshape(part, whole.shape());
  if (step.kind == ViewStep::Kind::Reverse) return reverse(part, step.numbers);
  Axes back(step.numbers.size());
  for (const auto [place, axis] : llvm::enumerate(step.numbers)) back[axis] = place;
  return transpose(part, back);
}

Value tensorOfSequence(State& state, const Item& sequence) {
  if (sequence.items.empty()) return zeros(state.graph(), {kFloat64, {0}});
  Values rows;
  Dtype dtype = kBool;
  for (const Item& item : sequence.items) {
    dtype = promoted(dtype, rows.emplace_back(tensorOf(state, item)).dtype());
    if (rows.back().shape() != rows[0].shape()) throw Refusal("the items of a sequence differ in shape");
  }
  Shape shape = rows[0].shape();
  shape.insert(shape.begin(), 1);
  for (Value& row : rows) row = reshape(convert(row, dtype), shape);
  return concatenate(rows, 0);
}

/// Nothing unless each side of an `Either` is the same sort of thing, of one dtype and shape.
std::optional<std::pair<Kind, Type>> soleType(const State& state, const Item& item) {
  if (item.is(Kind::Array)) return std::pair(item.kind, typeOfArray(state, item));
  if (!item.is(Kind::Either)) return std::nullopt;
  const auto first = soleType(state, item.items[0]);
  return first == soleType(state, item.items[1]) ? first : std::nullopt;
}

void freeze(State& state, const Item& item) {
  if (item.cell && state.heap.at(item.cell).access == Cell::Access::Own)
    state.heap.at(item.cell).access = Cell::Access::Shared;
  for (const Item& side : item.items) freeze(state, side);
}

[[noreturn]] void refuseItem(const State& state, const Item& item, const std::string& wanted) {
  if (item.is(Kind::Either))
    throw Unsettled("XLA needs one dtype and shape here, and a value is " + describe(state, item));
  throw Refusal(wanted + ", and not " + describe(state, item));
}

} // namespace

Type typeOfArray(const State& state, const Item& array) {
  Type type = state.heap.at(array.cell).slots[0].value->type;
  for (const ViewStep& step : array.view) {
    const Shape before = type.shape;
    if (step.kind == ViewStep::Kind::Window) type.shape = step.window.sizes;
    if (step.kind == ViewStep::Kind::Reshape) type.shape = step.numbers;
    if (step.kind == ViewStep::Kind::Transpose)
      for (const auto [extent, axis] : llvm::zip(type.shape, step.numbers)) extent = before[axis];
  }
  return type;
}

Value tensorOf(State& state, const Item& item) {
  if (item.is(Kind::Number) || item.is(Kind::Scalar)) return item.value;
  if (item.isSequence()) return tensorOfSequence(state, item);
  if (item.is(Kind::Either) && soleType(state, item)) {
    const Value first = tensorOf(state, item.items[0]);
    return select(item.value, first, tensorOf(state, item.items[1]));
  }
  if (!item.is(Kind::Array)) refuseItem(state, item, "this takes a number or an array");
  Value contents = state.heap.at(item.cell).tensor();
  for (const ViewStep& step : item.view) contents = throughStep(contents, step);
  return contents;
}

Item newArray(State& state, Value contents, bool isDense) {
  return {.kind = Kind::Array,
          .cell =
              state.addCell({.slots = {Item::raw(contents)}, .isDense = isDense || contents.rank() <= 1})};
}

Item arrayOrScalar(State& state, Value contents) {
  return contents.rank() == 0 ? Item{Kind::Scalar, contents} : newArray(state, contents);
}

Item asArray(State& state, const Item& item) {
  if (item.is(Kind::Array)) return item;
  const Value contents = tensorOf(state, item);
  return item.is(Kind::Either) ? standIn(state, item, contents) : newArray(state, contents, true);
}

Item viewOf(Item array, ViewStep step) {
  array.view.push_back(std::move(step));
  return array;
}

Item standIn(State& state, const Item& original, Value contents) {
  Item copy = newArray(state, contents);
  freeze(state, original);
  freeze(state, copy);
  return copy;
}

Item unified(State& state, const Item& item) {
  return item.is(Kind::Either) && soleType(state, item) ? asArray(state, item) : item;
}

void overwrite(State& state, const Item& array, Value contents) {
  Cell& cell = state.heap.at(array.cell);
  if (cell.access == Cell::Access::Argument)
    throw Refusal(
        "XLA cannot change an array that the function was given; change a `.copy()` and return that");
  if (cell.access == Cell::Access::Shared)
    throw Unsettled(
        "this changes an array that may or may not share memory with another; change a `.copy()`");
  cell.tensor() = withView(cell.tensor(), array.view, contents);
}

Dtype promoted(Dtype a, Dtype b) {
  if (a.isBool() || b.isBool()) return a.isBool() ? b : a;
  if (a.kind == b.kind) return std::max(a, b);
  const bool hasFloat = a.isFloat() || b.isFloat();
  // Twice its size holds an int as a float, or an unsigned one as signed.
  const auto room = [&](Dtype of) { return of.kind == (hasFloat ? 'f' : 'i') ? of.size : 2 * of.size; };
  const int size = std::max(room(a), room(b));
  return size > 8 ? kFloat64 : Dtype{hasFloat ? 'f' : 'i', size};
}

Dtype commonDtype(llvm::ArrayRef<Item> operands, const Values& tensors) {
  Dtype strong = kBool, weak = kBool;
  for (const auto [operand, tensor] : llvm::zip(operands, tensors)) {
    Dtype& dtype = operand.is(Kind::Number) ? weak : strong;
    dtype = promoted(dtype, tensor.dtype());
  }
  const auto level = [](Dtype dtype) { return dtype.isFloat() ? 2 : dtype.isInt() ? 1 : 0; };
  return level(weak) > level(strong) ? weak : strong;
}

Value cast(State& state, Value x, Dtype dtype, bool mustFit) {
  const Dtype from = x.dtype();
  if (dtype.isInt() && from.isFloat()) {
    const double end = std::ldexp(1, 8 * dtype.size - (dtype.kind == 'i'));
    state.require(compare("GE", x, like(x, dtype.lowest())) & compare("LT", x, realLike(x, end)));
  } else if (dtype.isInt() && from.isInt() && mustFit && from != dtype) {
    if (from.lowest() < dtype.lowest()) state.require(compare("GE", x, like(x, dtype.lowest())));
    if (from.highest() > dtype.highest() || from == kUInt64)
      state.require(compare("LE", x, like(x, dtype.highest())));
  }
  return convert(x, dtype);
}

Value indexOf(State& state, const Item& item, const std::string& what) {
  const Value number =
      item.is(Kind::Array) || (item.value && !item.is(Kind::Either)) ? tensorOf(state, item) : Value();
  if (!number || number.rank() != 0 || !number.dtype().isInt())
    refuseItem(state, item, what + " has to be an int");
  return cast(state, number, kInt64, true);
}

int64_t constantInt(State& state, const Item& item, const std::string& what) {
  const std::optional<int64_t> known = indexOf(state, item, what).integer();
  if (!known) throw Unsettled(what + " has to be a constant for XLA, or be computed from shapes");
  return *known;
}

bool constantFlag(State& state, const Item& item, bool ifNone) {
  if (item.is(Kind::None)) return ifNone;
  if (!item.is(Kind::Number) || !item.value.dtype().isBool())
    refuseItem(state, item, "an option has to be a bool");
  if (!item.value.integer()) throw Unsettled("an option has to be a constant for XLA");
  return *item.value.integer() != 0;
}

std::vector<int64_t> constantInts(State& state, const Item& item, const std::string& what) {
  std::vector<int64_t> numbers;
  for (const Item& each : item.isSequence() ? item.items : std::vector{item})
    numbers.push_back(constantInt(state, each, what));
  return numbers;
}

int64_t axisOf(State& state, const Item& item, int64_t rank) {
  const int64_t axis = constantInt(state, item, "an axis");
  if (axis < -rank || axis >= rank)
    throw Refusal("axis " + std::to_string(axis) + " is out of bounds for " + std::to_string(rank) +
                  " dimensions");
  return axis < 0 ? axis + rank : axis;
}

Axes axesOf(State& state, const Item& item, int64_t rank) {
  if (item.is(Kind::None)) return axesBelow(rank);
  Axes axes;
  for (const Item& each : item.isSequence() ? item.items : std::vector{item}) {
    const int64_t axis = axisOf(state, each, rank);
    if (llvm::is_contained(axes, axis)) throw Refusal("an axis is repeated");
    axes.push_back(axis);
  }
  return axes;
}

Dtype dtypeOf(const State& state, const Item& item, Dtype ifNone) {
  if (item.is(Kind::None)) return ifNone;
  if (!item.is(Kind::Dtype) && !item.is(Kind::Text)) refuseItem(state, item, "this takes a dtype");
  return Dtype::named(item.text);
}

} // namespace hasten::stablehlo
