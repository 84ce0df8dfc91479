#include "ir/range.h"

#include <algorithm>
#include <array>

namespace hasten::ir {
namespace {

constexpr Wide kInfinity = Range::kInfinity;

bool infinite(Wide bound) { return bound == kInfinity || bound == -kInfinity; }
Wide signedInfinity(bool negative) { return negative ? -kInfinity : kInfinity; }

/// Saturation can push a bound past the wrong end, where it would claim more than is known.
Range outward(Wide low, Wide high) { return {std::min(low, kInfinity - 1), std::max(high, 1 - kInfinity)}; }

/// The two most extreme values of a Wide stand for no bound, so they cannot be exact.
Range exactly(Wide value) { return outward(std::max(value, -kInfinity), value); }

Wide addBounds(Wide a, Wide b) {
  if (infinite(a)) return a;
  if (infinite(b)) return b;
  Wide sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? signedInfinity(a < 0) : std::max(sum, -kInfinity);
}

Wide multiplyBounds(Wide a, Wide b) {
  if (a == 0 || b == 0) return 0;
  const bool negative = (a < 0) != (b < 0);
  const Wide x = a < 0 ? -a : a;
  const Wide y = b < 0 ? -b : b;
  if (infinite(x) || infinite(y) || x > kInfinity / y) return signedInfinity(negative);
  return negative ? -(x * y) : x * y;
}

/// `divisor` is positive.
Wide floorDivideBounds(Wide a, Wide divisor) {
  if (infinite(a)) return a;
  return (a / divisor) - (a % divisor < 0 ? 1 : 0);
}

template <class Operation>
Range corners(Range a, Range b, Operation operation) {
  const auto [low, high] = std::minmax({operation(a.low, b.low), operation(a.low, b.high),
                                        operation(a.high, b.low), operation(a.high, b.high)});
  return outward(low, high);
}

Wide powerOfTwo(Wide exponent) { return exponent < 127 ? Wide{1} << exponent : kInfinity; }

/// The least 2**n - 1 that is at least `bound`.
Wide allOnes(Wide bound) {
  Wide ones = 0;
  while (ones < bound) ones = (ones * 2) + 1;
  return ones;
}

/// Holds any bitwise combination of two values of these ranges.
Range sameWidth(Range a, Range b) {
  if (a.empty() || b.empty()) return Range::none();
  const Range both = a.join(b);
  if (both.low >= 0) return {0, allOnes(both.high)};
  if (!both.bounded()) return Range::all();
  const Wide ones = allOnes(std::max(both.high, ~both.low));
  return {std::max(~ones, -kInfinity), ones};
}

} // namespace

std::string toString(Wide value) {
  std::string digits;
  for (Wide rest = value; rest != 0 || digits.empty(); rest /= 10) {
    const int digit = static_cast<int>(rest % 10);
    digits += static_cast<char>('0' + (digit < 0 ? -digit : digit));
  }
  if (value < 0) digits += '-';
  std::ranges::reverse(digits);
  return digits;
}

std::optional<Wide> parseWide(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const bool hexadecimal = text.starts_with("0x");
  if (hexadecimal) text.remove_prefix(2);
  const std::string_view digits = hexadecimal ? "0123456789abcdef" : "0123456789";
  const auto base = static_cast<Wide>(digits.size());
  Wide value = 0;
  for (const char c : text) {
    const size_t digit = digits.find(c);
    if (digit == std::string_view::npos || value > (kInfinity - 1 - static_cast<Wide>(digit)) / base)
      return std::nullopt;
    value = (value * base) + static_cast<Wide>(digit);
  }
  if (text.empty()) return std::nullopt;
  return negative ? -value : value;
}

std::string toString(Range range) {
  return "[" + (range.low == -kInfinity ? "-inf" : toString(range.low)) + ", " +
         (range.high == kInfinity ? "inf" : toString(range.high)) + "]";
}

Range Range::join(Range other) const {
  if (empty()) return other;
  if (other.empty()) return *this;
  return {std::min(low, other.low), std::max(high, other.high)};
}

Range Range::meet(Range other) const {
  const Range both{std::max(low, other.low), std::min(high, other.high)};
  return both.empty() ? none() : both;
}

Range Range::widen(Range next) const {
  if (empty() || next.empty()) return join(next);
  // Each threshold is a width that some storage or rep has.
  static constexpr std::array kHighs = {
      Wide{0},      unsignedBits(8).high, signedBits(32).high,   length().high,
      small().high, i64().high,           unsignedBits(64).high, kInfinity};
  static constexpr std::array kLows = {Wide{1},     Wide{0},   Wide{-1}, signedBits(32).low,
                                       small().low, -kInfinity};
  Range result = *this;
  if (next.high > high) result.high = *std::ranges::find_if(kHighs, [&](Wide t) { return t >= next.high; });
  if (next.low < low) result.low = *std::ranges::find_if(kLows, [&](Wide t) { return t <= next.low; });
  return result;
}

Range Range::add(Range other) const {
  if (empty() || other.empty()) return none();
  return outward(addBounds(low, other.low), addBounds(high, other.high));
}

Range Range::multiply(Range other) const {
  if (empty() || other.empty()) return none();
  return corners(*this, other, multiplyBounds);
}

Range Range::floorDivide(Range divisor) const {
  if (empty()) return none();
  Range result = none();
  if (const Range positive = divisor.meet(atLeast(1)); !positive.empty())
    result = corners(*this, positive, floorDivideBounds);
  if (const Range negative = divisor.meet(atMost(-1)); !negative.empty())
    result = result.join(corners(negate(), negative.negate(), floorDivideBounds));
  return result;
}

Range Range::modulo(Range divisor) const {
  if (empty()) return none();
  Range result = none();
  if (single() && divisor.single() && divisor.low != 0) {
    const Wide rest = low % divisor.low;
    return only(rest != 0 && (rest < 0) != (divisor.low < 0) ? rest + divisor.low : rest);
  }
  if (divisor.high > 0) {
    result = {0, addBounds(divisor.high, -1)};
    if (low >= 0) result = result.meet(atMost(high));
  }
  if (divisor.low < 0) result = result.join({addBounds(divisor.low, 1), 0});
  return result;
}

Range Range::bitAnd(Range other) const {
  if (single() && other.single()) return exactly(low & other.low);
  Range result = sameWidth(*this, other);
  if (low >= 0) result = result.meet({0, high});
  if (other.low >= 0) result = result.meet({0, other.high});
  return result;
}

Range Range::bitOr(Range other) const {
  if (single() && other.single()) return exactly(low | other.low);
  const Range result = sameWidth(*this, other);
  return low >= 0 && other.low >= 0 ? result.meet(atLeast(std::max(low, other.low))) : result;
}

Range Range::bitXor(Range other) const {
  return single() && other.single() ? exactly(low ^ other.low) : sameWidth(*this, other);
}

Range Range::shiftLeft(Range count) const {
  count = count.meet(atLeast(0));
  if (count.empty()) return none();
  return multiply(outward(powerOfTwo(count.low), powerOfTwo(count.high)));
}

Range Range::shiftRight(Range count) const {
  count = count.meet(atLeast(0));
  if (count.empty()) return none();
  return floorDivide(outward(powerOfTwo(count.low), powerOfTwo(count.high)));
}

Range resultRange(Op op, Range a, Range b) {
  switch (op) {
  case Op::IntAdd: return a.add(b);
  case Op::IntSubtract: return a.subtract(b);
  case Op::IntMultiply: return a.multiply(b);
  case Op::IntFloorDivide: return a.floorDivide(b);
  case Op::IntModulo: return a.modulo(b);
  case Op::IntAnd: return a.bitAnd(b);
  case Op::IntOr: return a.bitOr(b);
  case Op::IntXor: return a.bitXor(b);
  case Op::IntShiftLeft: return a.shiftLeft(b);
  case Op::IntShiftRight: return a.shiftRight(b);
  default: return Range::all();
  }
}

} // namespace hasten::ir
