// What the prelude cannot do with a float's bits.
#include "runtime/runtime.h"

#include <bit>

double hasten_unit_scale(double value) {
  constexpr int kFractionBits = 52;
  constexpr uint64_t kExponentOfHalf = 1022, kExponentOfOne = 1023;
  const uint64_t exponent = std::bit_cast<uint64_t>(value) >> kFractionBits;
  return std::bit_cast<double>((kExponentOfOne + kExponentOfHalf - exponent) << kFractionBits);
}

double hasten_round_to_single(double value) { return static_cast<float>(value); }
