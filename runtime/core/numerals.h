// Numbers as digits, and back. Each conversion is exact, and declines what 128-bit integers cannot decide.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hasten::runtime {

/// Text that is built from its last character to its first.
class Numeral {
public:
  std::string_view view() const { return {buffer_ + start_, kCapacity - start_}; }
  void prepend(char c) { buffer_[--start_] = c; }

  /// `separator` goes between groups of three digits, unless it is 0.
  void prependDecimal(uint64_t value, char separator = 0);
  void prependBits(uint64_t value, unsigned bitsPerDigit, bool upperCase);
  /// These two take a magnitude, and write nothing when they decline. The first rounds to so many places.
  bool prependFixed(double value, unsigned places, char separator);
  /// As `repr` does.
  bool prependShortest(double value);

private:
  void prependScaled(uint64_t scaled, unsigned places, char separator);

  /// Enough for 64 binary digits, a prefix and a sign.
  static constexpr size_t kCapacity = 72;
  char buffer_[kCapacity];
  size_t start_ = kCapacity;
};

/// These take an optional sign and digits, with ASCII spaces around them.
std::optional<int64_t> parseInteger(std::string_view text, unsigned base);
std::optional<double> parseFloat(std::string_view text);

} // namespace hasten::runtime
