#include "runtime/core/numerals.h"

#include <array>
#include <bit>

namespace hasten::runtime {
namespace {

using Wide = __uint128_t;

/// A double holds each of these exactly, and so do 128 bits its product with a mantissa.
constexpr unsigned kMostPlaces = 22;

template <class Number>
constexpr auto kPowersOfTen = [] {
  std::array<Number, kMostPlaces + 1> powers{1};
  for (unsigned i = 1; i <= kMostPlaces; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr uint64_t kLeastMantissa = uint64_t{1} << 52;

/// A double times a power of ten, rounded to an integer.
struct Scaled {
  Wide nearest;
  /// The distance to it, where the gap between adjacent doubles is that power of ten.
  Wide error;
  bool isTie;
};

/// `value` is at least 2**-70 and below 2**52.
Scaled scale(double value, unsigned places) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const unsigned shift = 1075 - (bits >> 52);
  const Wide exact = (bits % kLeastMantissa + kLeastMantissa) * kPowersOfTen<Wide>[places];
  const Wide one = Wide{1} << shift;
  const Wide below = exact >> shift;
  const Wide rest = exact & (one - 1);
  const bool roundsUp = 2 * rest > one || (2 * rest == one && (below & 1));
  return {below + roundsUp, roundsUp ? one - rest : rest, 2 * rest == one};
}

bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// Takes a sign off the front, and says whether it was a minus.
bool takeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

/// Adds the digits at the front to `value`, and counts them.
size_t takeDigits(std::string_view& text, uint64_t& value) {
  size_t count = 0;
  for (; count < text.size() && isDigit(text[count]); ++count) value = value * 10 + (text[count] - '0');
  text.remove_prefix(count);
  return count;
}

} // namespace

void Numeral::prependDecimal(uint64_t value, char separator) {
  size_t at = start_;
  for (unsigned count = 1;; ++count) {
    buffer_[--at] = char('0' + value % 10);
    if ((value /= 10) == 0) break;
    if (separator && count % 3 == 0) buffer_[--at] = separator;
  }
  start_ = at;
}

void Numeral::prependBits(uint64_t value, unsigned bitsPerDigit, bool upperCase) {
  const char* digits = upperCase ? "0123456789ABCDEF" : "0123456789abcdef";
  do prepend(digits[value & ((1 << bitsPerDigit) - 1)]);
  while ((value >>= bitsPerDigit) != 0);
}

void Numeral::prependScaled(uint64_t scaled, unsigned places, char separator) {
  for (unsigned i = 0; i < places; ++i, scaled /= 10) prepend(char('0' + scaled % 10));
  if (places != 0) prepend('.');
  prependDecimal(scaled, separator);
}

bool Numeral::prependFixed(double value, unsigned places, char separator) {
  if (places > kMostPlaces || !(value == 0 || (value >= 0x1p-70 && value < 0x1p52))) return false;
  const Wide scaled = value == 0 ? 0 : scale(value, places).nearest;
  if (scaled > UINT64_MAX) return false;
  prependScaled(uint64_t(scaled), places, separator);
  return true;
}

// No two numerals of up to 15 digits read as the same double, so if the nearest of 15 does, it is the
// shortest with zeros added. Of longer ones, the nearest reads back if any does.
bool Numeral::prependShortest(double value) {
  // Outside this range `repr` uses an exponent, or the digits reach the point.
  if (!(value >= 1e-4 && value < 1e15)) return value == 0 && prependFixed(value, 1, 0);
  unsigned places = 0;
  const Wide whole = uint64_t(value);
  if (whole == 0)
    for (places = 15; value * kPowersOfTen<double>[places] < 1e14;) ++places;
  else
    while (whole < kPowersOfTen<Wide>[14 - places]) ++places;
  // Below a power of two, doubles are half as far apart.
  const bool isPowerOfTwo = std::bit_cast<uint64_t>(value) % kLeastMantissa == 0;

  for (const unsigned most = places + 2; places <= most; ++places) {
    const Scaled scaled = scale(value, places);
    const Wide gap = kPowersOfTen<Wide>[places];
    if (2 * scaled.error > gap) continue;
    if (scaled.isTie || 2 * scaled.error == gap || (isPowerOfTwo && scaled.error != 0)) return false;
    auto digits = uint64_t(scaled.nearest);
    for (; places >= 4 && digits % 10000 == 0; places -= 4) digits /= 10000;
    for (; places > 0 && digits % 10 == 0; --places) digits /= 10;
    prependScaled(places == 0 ? digits * 10 : digits, places == 0 ? 1 : places, 0);
    return true;
  }
  return false;
}

std::optional<int64_t> parseInteger(std::string_view text, unsigned base) {
  // CPython may limit the number of digits, zeros included.
  constexpr size_t kMostDigits = 64;
  text = trimmed(text);
  const bool negative = takeSign(text);
  if (text.empty() || text.size() > kMostDigits) return std::nullopt;
  int64_t value = 0;
  for (const char c : text) {
    const unsigned letter = (c | 0x20) - 'a';
    const unsigned digit = isDigit(c) ? c - '0' : letter < 26 ? letter + 10 : base;
    if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
        __builtin_add_overflow(value, digit, &value))
      return std::nullopt;
  }
  return negative ? -value : value;
}

// Where the digits and the power of ten are both doubles exactly, one operation rounds correctly.
std::optional<double> parseFloat(std::string_view text) {
  text = trimmed(text);
  const bool negative = takeSign(text);
  uint64_t digits = 0;
  size_t count = takeDigits(text, digits);
  int64_t exponent = 0;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    exponent = -int64_t(takeDigits(text, digits));
    count -= exponent;
  }
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const bool down = takeSign(text);
    uint64_t written = 0;
    if (const size_t size = takeDigits(text, written); size == 0 || size > 3) return std::nullopt;
    exponent += down ? -int64_t(written) : int64_t(written);
  }
  const uint64_t places = exponent < 0 ? -exponent : exponent;
  if (!text.empty() || count == 0 || count > 19 || digits > 2 * kLeastMantissa || places > kMostPlaces)
    return std::nullopt;
  const double power = kPowersOfTen<double>[places];
  const double value = exponent < 0 ? double(digits) / power : double(digits) * power;
  return negative ? -value : value;
}

} // namespace hasten::runtime
