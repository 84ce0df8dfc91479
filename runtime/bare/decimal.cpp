#include "runtime/bare/decimal.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace hasten::runtime {
namespace {

constexpr int kFractionBits = DBL_MANT_DIG - 1;
constexpr uint64_t kImplicitBit = uint64_t{1} << kFractionBits;

bool isDecimalDigit(char character) { return character >= '0' && character <= '9'; }

/// Gives 0, and leaves `text`, if none is there.
int64_t readExponent(const char*& text) {
  if (*text != 'e' && *text != 'E') return 0;
  const char* next = text + 1 + (text[1] == '-' || text[1] == '+');
  if (!isDecimalDigit(*next)) return 0;
  const bool isNegative = text[1] == '-';
  int64_t size = 0;
  for (text = next; isDecimalDigit(*text); ++text) size = std::min(10 * size + (*text - '0'), INT64_MAX / 16);
  return isNegative ? -size : size;
}

} // namespace

Decimal::Decimal(double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const auto biased = int(bits >> kFractionBits);
  uint64_t whole = bits % kImplicitBit + (biased != 0 ? kImplicitBit : 0);
  count_ = point_ = DBL_DECIMAL_DIG;
  for (int place = count_; place-- > 0; whole /= 10) digits_[place] = whole % 10;
  trim();
  scale(std::max(biased, 1) - 1 + DBL_MIN_EXP - DBL_MANT_DIG);
}

Decimal::Decimal(const char*& text) {
  if (!isDecimalDigit(text[*text == '.'])) return;
  int64_t point = 0;
  for (bool isFraction = false; isDecimalDigit(*text) || (*text == '.' && !isFraction); ++text) {
    if (*text == '.') {
      isFraction = true;
    } else if (*text == '0' && count_ == 0) {
      point -= isFraction;
    } else {
      point += !isFraction;
      if (count_ < kMostDigits)
        digits_[count_++] = *text - '0';
      else
        isInexact_ |= *text != '0';
    }
  }
  // Beyond this every number is infinite or zero.
  constexpr int64_t kFarthestPoint = 330;
  point_ = int(std::clamp(point + readExponent(text), -kFarthestPoint, kFarthestPoint));
  trim();
}

void Decimal::keepDigits(int64_t count) {
  if (count >= count_) return;
  const bool hasMore = count + 1 < count_ || isInexact_;
  const bool goesUp =
      digitAt(count) > '5' || (digitAt(count) == '5' && (hasMore || digitAt(count - 1) % 2 == 1));
  count_ = int(std::max<int64_t>(count, 0));
  if (!goesUp) return trim();
  while (count_ > 0 && digits_[count_ - 1] == 9) --count_;
  if (count_ == 0) digits_[count_++] = 0, ++point_;
  ++digits_[count_ - 1];
}

double Decimal::takeFloat() {
  if (count_ == 0) return 0;
  // This brings it into [0.5, 1). A digit is more than three bits, so the second loop never goes too far.
  int exponent = 0;
  const auto move = [&](int bits) { scale(bits), exponent -= bits; };
  while (point_ > 0) move(-3 * point_);
  while (point_ < 0 || digits_[0] < 5) move(std::max(-3 * point_, 1));
  if (exponent > DBL_MAX_EXP) return HUGE_VAL;

  const int kept = std::max(exponent, DBL_MIN_EXP);
  scale(DBL_MANT_DIG + exponent - kept);
  keepDigits(point_);
  uint64_t whole = 0;
  for (int place = 0; place < point_; ++place) whole = 10 * whole + (digitAt(place) - '0');
  // The implicit bit, and any carry out of it, add to the exponent.
  return std::bit_cast<double>((uint64_t(kept - DBL_MIN_EXP) << kFractionBits) + whole);
}

void Decimal::scale(int bits) {
  while (bits != 0 && count_ != 0) {
    const int step = std::clamp(bits, -kLongestStep, kLongestStep);
    step > 0 ? multiply(step) : divide(-step);
    trim();
    bits -= step;
  }
}

void Decimal::multiply(int bits) {
  uint32_t carry = 0;
  for (int place = count_ + kDigitsOfStep; place-- > 0; carry /= 10) {
    if (place >= kDigitsOfStep) carry += uint32_t{digits_[place - kDigitsOfStep]} << bits;
    digits_[place] = carry % 10;
  }
  count_ += kDigitsOfStep, point_ += kDigitsOfStep;
}

void Decimal::divide(int bits) {
  uint32_t rest = 0;
  int place = 0;
  for (; (place < count_ || rest != 0) && place < int(sizeof digits_); ++place) {
    rest = 10 * rest + (place < count_ ? digits_[place] : 0);
    digits_[place] = rest >> bits;
    rest &= (1U << bits) - 1;
  }
  count_ = place;
  isInexact_ |= rest != 0;
}

void Decimal::trim() {
  int zeros = 0;
  while (zeros < count_ && digits_[zeros] == 0) ++zeros;
  count_ -= zeros, point_ -= zeros;
  __builtin_memmove(digits_, digits_ + zeros, count_);
  while (count_ > kMostDigits || (count_ > 0 && digits_[count_ - 1] == 0))
    isInexact_ |= digits_[--count_] != 0;
  if (count_ == 0) point_ = 0;
}

} // namespace hasten::runtime
