#include "backend/stablehlo/state.h"

#include "backend/stablehlo/arrays.h"

namespace hasten::stablehlo {

void State::require(Value condition) {
  const Value all = allOf(condition);
  if (all.integer() == 0) throw PathFails();
  isValid = isValid & all;
}

CellId State::addCell(Cell cell) {
  const CellId id(heap.empty() ? 0 : heap.rbegin()->first.index + 1);
  heap[id] = std::move(cell);
  return id;
}

std::string describe(const State& state, const Item& item) {
  using Kind = Item::Kind;
  switch (item.kind) {
  case Kind::Absent:
  case Kind::Native: return "an object";
  case Kind::Huge: return "an int past 64 bits";
  case Kind::Raw:
  case Kind::Number:
    return item.value.dtype().isFloat() ? "a float" : item.value.dtype().isBool() ? "a bool" : "an int";
  case Kind::Scalar: return "a numpy." + item.value.dtype().name();
  case Kind::Array: {
    const Type type = typeOfArray(state, item);
    return "an array of " + type.dtype.name() + " with shape " + shapeText(type.shape);
  }
  case Kind::Text: return "a str";
  case Kind::Dtype: return "the dtype " + item.text;
  case Kind::None: return "None";
  case Kind::Ellipsis: return "`...`";
  case Kind::Slice: return "a slice";
  case Kind::Tuple:
  case Kind::List:
    return std::string(item.is(Kind::List) ? "a list" : "a tuple") + " of " +
           std::to_string(item.items.size());
  case Kind::Either:
    return "either " + describe(state, item.items[0]) + " or " + describe(state, item.items[1]);
  }
  return {};
}

} // namespace hasten::stablehlo
