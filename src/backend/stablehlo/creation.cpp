// The functions that make an array, or convert one.

#include "backend/stablehlo/arrays.h"

#include <cmath>

namespace hasten::stablehlo {
namespace {

Shape extentsOf(State& state, const Item& item) {
  Shape shape = constantInts(state, item, "the shape of an array");
  if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; })) throw PathFails();
  return shape;
}

/// Its parameters are a shape or a model, the value if it is `full`, and the dtype.
Item filled(const Call& call) {
  State& state = call.state;
  const bool isFull = call.name.starts_with("full"), hasModel = call.name.ends_with("_like");
  const Value value = isFull ? call.tensor(1) : state.graph().real(call.name.starts_with("ones") ? 1 : 0);
  const Type usual = hasModel ? call.tensor(0)->type : Type{value.dtype(), extentsOf(state, call[0])};
  const Value element = cast(state, value, dtypeOf(state, call.arguments.back(), usual.dtype), true);
  return newArray(state, broadcast(element, usual.shape), !hasModel);
}

Item evenSteps(const Call& call) {
  State& state = call.state;
  Graph& graph = state.graph();
  Values bounds{graph.integer(0), graph.integer(0), graph.integer(1)};
  Dtype common = kInt64;
  for (const size_t index : {0, 1, 2}) {
    if (!call.has(index)) continue;
    if (!call[index].is(Item::Kind::Number) || !call[index].value->bits)
      throw Unsettled("the arguments of `arange` have to be constants for XLA, or be computed from shapes");
    bounds[call.has(1) || index == 2 ? index : 1] = call[index].value;
    common = promoted(common, call[index].value.dtype());
  }
  const Dtype dtype = dtypeOf(state, call[3], common);
  if (dtype.isBool() || (common.isFloat() && dtype != common))
    throw Refusal("this `arange` in the dtype " + dtype.name() + " is not translated for XLA");
  const double count = std::ceil((*bounds[1].real() - *bounds[0].real()) / *bounds[2].real());
  const auto isFar = [](Value bound) { return bound.dtype().isInt() && std::abs(*bound.real()) > 0x1p52; };
  if (!(std::abs(count) < 0x1p48) || std::ranges::any_of(bounds, isFar)) throw PathFails();
  const Value start = cast(state, bounds[0], dtype, true);
  const Value second = cast(state, convert(bounds[0], common) + convert(bounds[2], common), dtype, true);
  const Value steps = convert(iota(graph, {std::max<int64_t>(static_cast<int64_t>(count), 0)}, 0), dtype);
  return newArray(state, start + steps * (second - start));
}

Item evenlySpaced(const Call& call) {
  State& state = call.state;
  const Values given{call.tensor(0), call.tensor(1)};
  if (std::ranges::any_of(given, [](Value end) { return end.rank() != 0 || end.dtype() == Dtype{'f', 4}; }))
    throw Refusal("for XLA, the ends of `linspace` have to be ints or floats of 64 bits");
  const Value start = convert(given[0], kFloat64), end = convert(given[1], kFloat64);
  const int64_t count = call.has(2) ? constantInt(state, call[2], "the length of `linspace`") : 50;
  if (count < 0) throw PathFails();
  const bool reachesEnd = constantFlag(state, call[3], true) && count > 1;
  const Value places = iota(state.graph(), {count}, 0);
  const Value step = (end - start) / like(start, std::max<int64_t>(count - reachesEnd, 1));
  const Value points = convert(places, kFloat64) * step + start;
  return newArray(state,
                  reachesEnd ? select(compare("EQ", places, like(places, count - 1)), end, points) : points);
}

Item identityMatrix(const Call& call) {
  State& state = call.state;
  const bool isEye = call.name == "eye";
  const Shape shape =
      extentsOf(state, {.kind = Item::Kind::Tuple, .items = {call[0], call[isEye && call.has(1)]}});
  const Value offset =
      isEye && call.has(2) ? indexOf(state, call[2], "a diagonal") : state.graph().integer(0);
  const Value rows = iota(state.graph(), shape, 0), columns = iota(state.graph(), shape, 1);
  return newArray(
      state, convert(compare("EQ", columns - rows, offset), dtypeOf(state, call.arguments.back(), kFloat64)),
      true);
}

Item converted(const Call& call) {
  State& state = call.state;
  Item source = call.name == "asarray" ? unified(state, call[0]) : call[0];
  const Value x = tensorOf(state, source);
  const bool isArray = source.is(Item::Kind::Array),
             isMethod = call.name == "astype" || call.name == "copy_method";
  const Dtype dtype = call.arguments.size() > 1 ? dtypeOf(state, call[1], x.dtype()) : x.dtype();
  if (call.name == "asarray" && isArray && dtype == x.dtype()) return source;
  const Value contents = cast(state, x, dtype, !isArray && !isMethod);
  if (isMethod && source.is(Item::Kind::Scalar)) return {Item::Kind::Scalar, contents};
  const bool holdsNumbers = source.isSequence() && x.rank() <= 2;
  return newArray(state, contents, call.name == "copy_method" || holdsNumbers);
}

/// As in `np.float32(x)`.
Item inDtype(const Call& call) {
  const Value x = call.has(0) ? call.tensor(0) : call.state.graph().integer(0);
  const bool isNumpys = call[0].is(Item::Kind::Array) || call[0].is(Item::Kind::Scalar);
  const Dtype dtype = Dtype::named(call.name);
  if (call[0].is(Item::Kind::Array) && x.rank() != 0 && x.dtype() == dtype) return call[0];
  return arrayOrScalar(call.state, cast(call.state, x, dtype, !isNumpys));
}

Item fill(const Call& call) {
  if (call.tensor(1).rank() != 0) throw Refusal("`fill` takes a number");
  storeSubscript(call.state, call[0], {Item::Kind::Ellipsis}, call[1]);
  return {Item::Kind::None};
}

} // namespace

llvm::ArrayRef<Routine> creationRoutines() {
  static constexpr Routine kRoutines[] = {
      {"zeros ones empty", "shape dtype?", filled},
      {"zeros_like ones_like empty_like", "a dtype?", filled},
      {"full", "shape fill_value dtype?", filled},
      {"full_like", "a fill_value dtype?", filled},
      {"arange", "start stop? step? dtype?", evenSteps},
      {"linspace", "start stop num? endpoint?", evenlySpaced},
      {"eye", "N M? k? dtype?", identityMatrix},
      {"identity", "n dtype?", identityMatrix},
      {"array asarray", "a dtype?", converted},
      {"astype", "a dtype", converted},
      {"copy copy_method", "a", converted},
      {"bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64", "value?", inDtype},
      {"fill", "a value", fill}};
  return kRoutines;
}

} // namespace hasten::stablehlo
