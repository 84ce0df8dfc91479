// Exact conversions between floats and digits. They are small rather than quick: runtime/core/numerals.h has
// taken the usual cases already.
#pragma once

#include <cstdint>

namespace hasten::runtime {

/// 0.DIGITS times 10 ** point, with no zero at either end of the digits.
class Decimal {
public:
  /// It is finite, and not negative.
  explicit Decimal(double value);
  /// Reads digits, a point and an exponent, and moves `text` past them. It stays if there is no digit.
  explicit Decimal(const char*& text);

  int point() const { return point_; }
  char digitAt(int64_t place) const {
    return char('0' + (place >= 0 && place < count_ ? digits_[place] : 0));
  }
  /// Rounds, with ties to even.
  void keepDigits(int64_t count);
  /// The nearest one. It uses the number up.
  double takeFloat();

private:
  /// A number halfway between two floats has at most 768.
  static constexpr int kMostDigits = 800;
  /// Ten times 2 ** kLongestStep fits 32 bits, and it has at most kDigitsOfStep.
  static constexpr int kLongestStep = 28, kDigitsOfStep = 9;

  /// Multiplies by 2 ** bits.
  void scale(int bits);
  void multiply(int bits);
  void divide(int bits);
  void trim();

  uint8_t digits_[kMostDigits + kDigitsOfStep];
  int count_ = 0, point_ = 0;
  /// True if digits that were not all zeros have been dropped.
  bool isInexact_ = false;
};

} // namespace hasten::runtime
