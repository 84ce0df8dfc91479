// Intervals of Python's unbounded integers.
#pragma once

#include "ir/ops.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hasten::ir {

using Wide = __int128;

std::string toString(Wide value);
std::optional<Wide> parseWide(std::string_view text);

/// The integers from `low` to `high`, inclusive. A bound of ±kInfinity means no bound. Every operation
/// rounds outward, so a result contains each value that Python could compute.
struct Range {
  static constexpr Wide kInfinity = static_cast<Wide>(~static_cast<unsigned __int128>(0) >> 1);
  Wide low = -kInfinity;
  Wide high = kInfinity;

  static constexpr Range all() { return {}; }
  static constexpr Range none() { return {1, 0}; }
  static constexpr Range only(Wide value) { return {value, value}; }
  static constexpr Range atLeast(Wide value) { return {value, kInfinity}; }
  static constexpr Range atMost(Wide value) { return {-kInfinity, value}; }
  static constexpr Range signedBits(int bits) {
    return {-(Wide{1} << (bits - 1)), (Wide{1} << (bits - 1)) - 1};
  }
  static constexpr Range unsignedBits(int bits) { return {0, (Wide{1} << bits) - 1}; }
  static constexpr Range i64() { return signedBits(64); }
  /// What a tagged word holds without a heap allocation.
  static constexpr Range small() { return signedBits(63); }
  /// No sequence in memory is longer than the address space.
  static constexpr Range length() { return unsignedBits(48); }

  bool empty() const { return low > high; }
  bool bounded() const { return low != -kInfinity && high != kInfinity; }
  std::optional<Wide> single() const { return low == high && bounded() ? std::optional(low) : std::nullopt; }
  bool contains(Wide value) const { return low <= value && value <= high; }
  bool within(Range outer) const { return empty() || (outer.low <= low && high <= outer.high); }
  bool operator==(const Range&) const = default;

  Range join(Range other) const;
  Range meet(Range other) const;
  /// Like join, but a bound that moves jumps to the next of a few thresholds, so fixpoints end quickly.
  Range widen(Range next) const;

  Range negate() const { return {-high, -low}; }
  Range add(Range other) const;
  Range subtract(Range other) const { return add(other.negate()); }
  Range multiply(Range other) const;
  Range floorDivide(Range divisor) const;
  Range modulo(Range divisor) const;
  Range bitAnd(Range other) const;
  Range bitOr(Range other) const;
  Range bitXor(Range other) const;
  Range shiftLeft(Range count) const;
  Range shiftRight(Range count) const;
};

/// For a binary integer op. It is exact when both operands are single values.
Range resultRange(Op op, Range a, Range b);

/// As in `[0, inf]`.
std::string toString(Range range);

} // namespace hasten::ir
