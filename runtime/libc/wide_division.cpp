// The functions that LLVM calls to divide 128-bit numbers. With them here, no link needs a compiler's
// library.
#include <bit>
#include <cstdint>
#include <initializer_list>

namespace {

using Wide = __uint128_t;

/// Knuth's algorithm D on halves of words. `high` is below `divisor`, so the quotient fits a word.
uint64_t divideTwoWords(uint64_t high, uint64_t low, uint64_t divisor) {
  const int shift = std::countl_zero(divisor);
  divisor <<= shift;
  uint64_t rest = uint64_t((Wide{high} << 64 | low) << shift >> 64), quotient = 0;
  low <<= shift;
  for (const uint32_t next : {uint32_t(low >> 32), uint32_t(low)}) {
    uint64_t digit = rest / (divisor >> 32);
    // The guess is at most two too large.
    const uint64_t taken = digit * uint32_t(divisor), there = rest % (divisor >> 32) << 32 | next;
    if (taken > there) digit -= taken - there > divisor ? 2 : 1;
    rest = (rest << 32 | next) - digit * divisor;
    quotient = quotient << 32 | digit;
  }
  return quotient;
}

Wide sizeOf(__int128_t value) { return value < 0 ? -Wide(value) : Wide(value); }

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

Wide __udivti3(Wide a, Wide b) {
  const auto high = uint64_t(a >> 64), low = uint64_t(a), divisor = uint64_t(b);
  if (b >> 64 == 0) {
    if (high == 0) return low / divisor;
    if (high < divisor) return divideTwoWords(high, low, divisor);
    return Wide{high / divisor} << 64 | divideTwoWords(high % divisor, low, divisor);
  }
  // The divisor's leading word gives a quotient that is right or one too large.
  const int shift = std::countl_zero(uint64_t(b >> 64));
  uint64_t quotient = divideTwoWords(high >> 1, uint64_t(a >> 1), uint64_t(b << shift >> 64)) >> (63 - shift);
  quotient -= quotient != 0;
  return quotient + (a - quotient * b >= b);
}

Wide __umodti3(Wide a, Wide b) { return a - __udivti3(a, b) * b; }

Wide __divti3(__int128_t a, __int128_t b) {
  const Wide size = __udivti3(sizeOf(a), sizeOf(b));
  return (a < 0) != (b < 0) ? -size : size;
}

Wide __modti3(__int128_t a, __int128_t b) { return a - __divti3(a, b) * b; }
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
