// Elementwise functions and the operators, in the dtypes that NumPy 2 computes them in.

#include "backend/stablehlo/arrays.h"
#include "backend/stablehlo/mathematics.h"

#include <cmath>
#include <llvm/ADT/StringExtras.h>

namespace hasten::stablehlo {
namespace {

/// Which dtype a ufunc computes in, given the operands' common one.
enum class Loop : uint8_t { Any, NoBool, BoolAsInt8, Floats, Quotient, Bits, Shift, Truths, Comparison };

struct Ufunc {
  const char* names;
  size_t arity;
  Loop loop;
  Value (*run)(State&, const std::string& name, const Values&);
};

/// XLA's own is right only for small exponents.
Value intPower(State& state, Value base, Value exponent) {
  constexpr int64_t kExponentBits = 6;
  if (const Value known = constantIn(exponent)) exponent = known;
  Value result = broadcast(like(base, 1), base.shape());
  state.require(~isNegative(exponent));
  if (const std::optional<int64_t> known = exponent.integer()) {
    for (int64_t rest = *known; rest != 0; rest >>= 1, base = base * base)
      if ((rest & 1) != 0) result = result * base;
    return result;
  }
  state.require(compare("LT", exponent, like(exponent, 1 << kExponentBits)));
  for (int64_t bit = 0; bit < kExponentBits; ++bit, base = base * base)
    result = select(isZero(exponent & like(exponent, 1 << bit)), result, result * base);
  return result;
}

/// NumPy has these shortcuts for a scalar exponent.
Value floatPower(Value base, Value exponent) {
  const std::optional<double> known = constantIn(exponent) ? constantIn(exponent).real() : std::nullopt;
  if (known == 2.0 || known == 1.0) return known == 2.0 ? base * base : base;
  if (base.rank() > 0 && known == -1.0) return like(base, 1) / base;
  return binary("power", base, exponent);
}

/// NumPy's ufunc takes the square root if all elements share the exponent 0.5, which matters to -inf and
/// -0.0.
Value powerOrRoot(Value base, Value exponent) {
  if (const Value known = constantIn(exponent))
    return known.real() == 0.5 ? unary("sqrt", base) : floatPower(base, exponent);
  return select(compare("EQ", exponent, realLike(exponent, 0.5)), unary("sqrt", base),
                floatPower(base, exponent));
}

/// NumPy gives 0 for an int divided by zero.
Value divided(const std::string& name, Value a, Value b) {
  const auto divide = [&](Value by) {
    return name == "fmod"           ? binary("remainder", a, by)
           : name == "floor_divide" ? floorQuotient(a, by)
                                    : floorRemainder(a, by);
  };
  if (a.dtype().isFloat()) return divide(b);
  const Value byZero = isZero(b);
  return select(byZero, like(a, 0), divide(select(byZero, like(b, 1), b)));
}

Value extreme(const std::string& name, Value a, Value b) {
  const bool isMost = name == "maximum" || name == "fmax";
  if (a.dtype().isBool()) return isMost ? a | b : a & b;
  const Value chosen = binary(isMost ? "maximum" : "minimum", a, b);
  return name[0] == 'f' && a.dtype().isFloat() ? select(isNan(a), b, select(isNan(b), a, chosen)) : chosen;
}

Value classified(const std::string& name, Value x) {
  if (!x.dtype().isFloat()) return broadcast(x.graph().truth(name == "isfinite"), x.shape());
  return name == "isnan" ? isNan(x) : name == "isfinite" ? isFinite(x) : ~(isFinite(x) | isNan(x));
}

Value related(const std::string& name, Value a, Value b) {
  const char* relation = name == "equal"        ? "EQ"
                         : name == "not_equal"  ? "NE"
                         : name == "less"       ? "LT"
                         : name == "less_equal" ? "LE"
                         : name == "greater"    ? "GT"
                                                : "GE";
  return compare(relation, a, b);
}

/// C's name for one of NumPy's functions.
std::string nameInC(const std::string& name) {
  if (name == "deg2rad" || name == "rad2deg") return name == "deg2rad" ? "radians" : "degrees";
  return name.starts_with("arc") ? "a" + name.substr(3) : name;
}

llvm::ArrayRef<Ufunc> ufuncs() {
  using Name = const std::string&;
  using X = const Values&;
  constexpr auto kOfC = [](State&, Name name, X x) { return mathFunction(nameInC(name), x); };
  constexpr auto kBitwise = [](State&, Name name, X x) {
    return binary(name.substr(name.find('_') + 1), x[0], x[1]);
  };
  static constexpr Ufunc kUfuncs[] = {
      {"add", 2, Loop::Any,
       [](State&, Name, X x) { return x[0].dtype().isBool() ? x[0] | x[1] : x[0] + x[1]; }},
      {"multiply", 2, Loop::Any,
       [](State&, Name, X x) { return x[0].dtype().isBool() ? x[0] & x[1] : x[0] * x[1]; }},
      {"subtract", 2, Loop::NoBool, [](State&, Name, X x) { return x[0] - x[1]; }},
      {"divide", 2, Loop::Quotient, [](State&, Name, X x) { return x[0] / x[1]; }},
      {"floor_divide remainder fmod", 2, Loop::BoolAsInt8,
       [](State&, Name name, X x) { return divided(name, x[0], x[1]); }},
      {"power scalar_power", 2, Loop::BoolAsInt8,
       [](State& state, Name, X x) {
         return x[0].dtype().isFloat() ? floatPower(x[0], x[1]) : intPower(state, x[0], x[1]);
       }},
      {"maximum minimum fmax fmin", 2, Loop::Any,
       [](State&, Name name, X x) { return extreme(name, x[0], x[1]); }},
      {"equal not_equal less less_equal greater greater_equal", 2, Loop::Comparison,
       [](State&, Name name, X x) { return related(name, x[0], x[1]); }},
      {"bitwise_and bitwise_or bitwise_xor", 2, Loop::Bits, kBitwise},
      {"logical_and logical_or logical_xor", 2, Loop::Truths, kBitwise},
      {"left_shift", 2, Loop::Shift, [](State&, Name, X x) { return binary("shift_left", x[0], x[1]); }},
      {"right_shift", 2, Loop::Shift,
       [](State&, Name, X x) {
         return binary(x[0].dtype().kind == 'u' ? "shift_right_logical" : "shift_right_arithmetic", x[0],
                       x[1]);
       }},
      {"arctan2 hypot copysign logaddexp", 2, Loop::Floats, kOfC},

      {"negative", 1, Loop::NoBool,
       [](State&, Name, X x) {
         return x[0].dtype().isFloat() ? unary("negate", x[0]) : like(x[0], 0) - x[0];
       }},
      {"positive", 1, Loop::NoBool, [](State&, Name, X x) { return x[0]; }},
      {"absolute", 1, Loop::Any,
       [](State&, Name, X x) {
         return x[0].dtype().isBool() || x[0].dtype().kind == 'u' ? x[0] : unary("abs", x[0]);
       }},
      {"sign", 1, Loop::NoBool,
       [](State&, Name, X x) {
         return select(isZero(x[0]), like(x[0], 0),
                       x[0].dtype().kind == 'u' ? like(x[0], 1) : unary("sign", x[0]));
       }},
      {"square", 1, Loop::BoolAsInt8, [](State&, Name, X x) { return x[0] * x[0]; }},
      {"reciprocal", 1, Loop::BoolAsInt8,
       [](State& state, Name, X x) {
         if (x[0].dtype().isInt()) state.require(~isZero(x[0]));
         return like(x[0], 1) / x[0];
       }},
      {"invert", 1, Loop::Bits, [](State&, Name, X x) { return ~x[0]; }},
      {"logical_not", 1, Loop::Truths, [](State&, Name, X x) { return ~x[0]; }},
      {"isnan isinf isfinite", 1, Loop::Any, [](State&, Name name, X x) { return classified(name, x[0]); }},
      {"signbit", 1, Loop::Quotient, [](State&, Name, X x) { return hasSignBit(x[0]); }},
      {"floor ceil trunc", 1, Loop::Any,
       [](State&, Name name, X x) { return x[0].dtype().isFloat() ? mathFunction(name, x) : x[0]; }},
      {"sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh "
       "arcsinh "
       "arccosh arctanh rint fabs deg2rad rad2deg radians degrees",
       1, Loop::Floats, kOfC}};
  return kUfuncs;
}

Dtype loopDtype(const std::string& name, Loop loop, llvm::ArrayRef<Item> operands, const Values& tensors) {
  const Dtype common = commonDtype(operands, tensors);
  const auto refuse = [&] { return Refusal("NumPy's `" + name + "` does not take " + common.name()); };
  switch (loop) {
  case Loop::Any: return common;
  case Loop::NoBool: return common.isBool() ? throw refuse() : common;
  case Loop::Bits: return common.isFloat() ? throw refuse() : common;
  case Loop::Shift:
    if (common.isFloat()) throw refuse();
    [[fallthrough]];
  case Loop::BoolAsInt8: return common.isBool() ? Dtype{'i', 1} : common;
  case Loop::Quotient: return common.isFloat() ? common : kFloat64;
  case Loop::Truths: return kBool;
  case Loop::Floats: {
    // Two ints get the narrowest float that holds each, which may be narrower than that for their common
    // dtype.
    int size = common.isFloat() ? common.size : 2;
    for (const auto [operand, tensor] : llvm::zip(operands, tensors))
      if (!common.isFloat())
        size = std::max(size, 2 * (operand.is(Item::Kind::Number) ? common : tensor.dtype()).size);
    return Dtype::named("float" + std::to_string(8 * std::min(size, 8)));
  }
  case Loop::Comparison:
    if (std::ranges::any_of(tensors, [](Value x) { return x.dtype().isFloat(); })) return common;
    // Ints are compared exactly. A negative one that meets a uint64 leaves the call to Python.
    if (std::ranges::any_of(tensors, [](Value x) { return x.dtype() == kUInt64; })) return kUInt64;
    return promoted(tensors[0].dtype(), tensors[1].dtype());
  }
  return common;
}

/// The tensors in one dtype, and in one shape with `shape`.
Values aligned(State& state, Values tensors, Dtype dtype, Shape shape = {}) {
  for (const Value tensor : tensors) shape = broadcastShape(shape, tensor.shape());
  for (Value& tensor : tensors) tensor = broadcast(cast(state, tensor, dtype, true), shape);
  return tensors;
}

Values tensorsOf(State& state, llvm::ArrayRef<Item> operands) {
  Values tensors;
  for (const Item& operand : operands) tensors.push_back(tensorOf(state, operand));
  return tensors;
}

Item where(const Call& call) {
  const Value condition = convert(call.tensor(0), kBool);
  const llvm::ArrayRef<Item> choices = llvm::ArrayRef(call.arguments).drop_front();
  const Values given = tensorsOf(call.state, choices);
  const Values both = aligned(call.state, given, commonDtype(choices, given), condition.shape());
  return newArray(call.state, select(broadcast(condition, both[0].shape()), both[0], both[1]));
}

Item clip(const Call& call) {
  std::vector<Item> operands{call[0].is(Item::Kind::Number) ? asArray(call.state, call[0]) : call[0]};
  for (const size_t bound : {1, 2})
    if (call.has(bound)) operands.push_back(call[bound]);
  const Values given = tensorsOf(call.state, operands);
  const Values all = aligned(call.state, given, commonDtype(operands, given));
  // Between two scalars, NumPy keeps a zero that equals a bound, with its sign.
  const bool keepsZeros =
      given.size() == 3 && given[1].rank() == 0 && given[2].rank() == 0 && all[0].dtype().isFloat();
  const auto limited = [&](const char* name, Value x, Value bound) {
    return keepsZeros ? select(compare("EQ", x, bound), x, extreme(name, x, bound)) : extreme(name, x, bound);
  };
  const Value raised = call.has(1) ? limited("maximum", all[0], all[1]) : all[0];
  return arrayOrScalar(call.state, call.has(2) ? limited("minimum", raised, all.back()) : raised);
}

Item roundedTo(const Call& call) {
  const Value x = call.tensor(0);
  const int64_t places = call.has(1) ? constantInt(call.state, call[1], "the number of decimals") : 0;
  if (x.dtype().isInt() && places >= 0) return arrayOrScalar(call.state, x);
  if (!x.dtype().isFloat() || places < -22 || places > 22)
    throw Refusal("rounding " + x.dtype().name() + " to " + std::to_string(places) +
                  " decimals is not translated for XLA");
  const Value scale = realLike(x, std::pow(10.0, static_cast<double>(std::abs(places))));
  const auto whole = [](Value scaled) { return mathFunction("rint", {scaled}); };
  return arrayOrScalar(call.state, places == 0  ? whole(x)
                                   : places > 0 ? whole(x * scale) / scale
                                                : whole(x / scale) * scale);
}

} // namespace

std::optional<Item> callUfunc(State& state, const std::string& name, llvm::ArrayRef<Item> operands) {
  const auto* ufunc = llvm::find_if(
      ufuncs(), [&](const Ufunc& each) { return llvm::is_contained(llvm::split(each.names, ' '), name); });
  if (ufunc == ufuncs().end()) return std::nullopt;
  if (operands.size() != ufunc->arity)
    throw Refusal("for XLA, `" + name + "` takes " + (ufunc->arity == 1 ? "one operand" : "two operands") +
                  " and no options");
  const Values tensors = tensorsOf(state, operands);
  const Dtype dtype = loopDtype(name, ufunc->loop, operands, tensors);
  const Values all = aligned(state, tensors, dtype);
  if (name == "power" && dtype.isFloat() && sizeOf(tensors[1].shape()) == 1 &&
      (tensors[1].rank() == 0 || sizeOf(all[0].shape()) > 1))
    return arrayOrScalar(state, powerOrRoot(all[0], all[1]));
  return arrayOrScalar(state, ufunc->run(state, name, all));
}

Item applyOperator(State& state, const std::string& name, bool isInPlace, llvm::ArrayRef<Item> operands) {
  static const std::map<std::string_view, const char*> kFunctions = {
      {"lt", "less"},         {"le", "less_equal"},    {"eq", "equal"},          {"ne", "not_equal"},
      {"gt", "greater"},      {"ge", "greater_equal"}, {"add", "add"},           {"sub", "subtract"},
      {"mul", "multiply"},    {"matmul", "matmul"},    {"truediv", "divide"},    {"floordiv", "floor_divide"},
      {"mod", "remainder"},   {"pow", "power"},        {"lshift", "left_shift"}, {"rshift", "right_shift"},
      {"and", "bitwise_and"}, {"or", "bitwise_or"},    {"xor", "bitwise_xor"},   {"neg", "negative"},
      {"pos", "positive"},    {"invert", "invert"},    {"abs", "absolute"}};
  // With a scalar, these repeat or extend the sequence.
  if (std::ranges::any_of(operands, &Item::isSequence) &&
      (!llvm::is_contained(llvm::map_range(operands, [](const Item& x) { return x.kind; }),
                           Item::Kind::Array) ||
       (isInPlace && operands[0].isSequence())))
    throw Refusal("an operator on " + describe(state, operands[0]) + " and " +
                  describe(state, operands.back()) + " is not translated for XLA");
  Item target = isInPlace ? unified(state, operands[0]) : Item();
  // That makes a difference to bools.
  const bool isSquare = name == "pow" && operands[0].is(Item::Kind::Array) &&
                        operands[1] == Item::number(state.graph().integer(2));
  if (name == "pow" && !isSquare && operands[0].is(Item::Kind::Array) && operands[1].is(Item::Kind::Number) &&
      operands[1].value.dtype().isInt() && typeOfArray(state, operands[0]).dtype.isBool())
    state.require(compare("NE", operands[1].value, like(operands[1].value, 2)));
  const bool isOfScalars = name == "pow" && std::ranges::all_of(operands, [](const Item& x) {
                             return x.is(Item::Kind::Number) || x.is(Item::Kind::Scalar);
                           });
  Item result = isSquare      ? callRoutine(state, "square", operands[0])
                : isOfScalars ? callUfunc(state, "scalar_power", operands).value()
                              : callRoutine(state, kFunctions.at(name), operands);
  if (!target.is(Item::Kind::Array)) return result;

  const Value contents = tensorOf(state, result);
  const Type type = typeOfArray(state, target);
  const auto order = [](Dtype dtype) { return std::string_view("buif").find(dtype.kind); };
  if (contents.shape() != type.shape || order(contents.dtype()) > order(type.dtype))
    throw Refusal(describe(state, target) + " cannot take, in place, " + describe(state, result));
  overwrite(state, target, convert(contents, type.dtype));
  return target;
}

llvm::ArrayRef<Routine> elementwiseRoutines() {
  static constexpr Routine kRoutines[] = {{"where", "condition x y", where},
                                          {"clip", "a min? max?", clip},
                                          {"round around", "a decimals?", roundedTo}};
  return kRoutines;
}

} // namespace hasten::stablehlo
