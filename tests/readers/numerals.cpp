// The runtime's conversions between numbers and text, against the C and C++ libraries'.
#include "runtime/core/numerals.h"
#include "tests/readers/target.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string>

namespace hasten::fuzz {
namespace {

using runtime::Numeral;

bool isSpaceFrom(const std::string& text, const char* end) {
  return text.find_first_not_of(" \t\n\v\f\r", end - text.data()) == std::string::npos;
}

void checkWriting(double value, unsigned places) {
  std::array<char, 400> buffer{};
  const auto written = [&](auto... precision) {
    char* end =
        std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed, precision...).ptr;
    return std::string(buffer.data(), end);
  };
  if (Numeral fixed; fixed.prependFixed(value, places, 0))
    require(fixed.view() == written(static_cast<int>(places)), "a fixed numeral is rounded correctly");
  if (Numeral shortest; shortest.prependShortest(value))
    require(shortest.view() == written() + (value == std::floor(value) ? ".0" : ""),
            "`repr` is the shortest");
}

} // namespace

void readInput(std::string_view input) {
  const std::string text(input);
  char* end = nullptr;
  for (const int base : {2, 8, 10, 16, 36})
    if (const std::optional<int64_t> value = runtime::parseInteger(input, base))
      require(*value == std::strtoll(text.c_str(), &end, base) && isSpaceFrom(text, end), "an int is exact");

  const unsigned places = input.size() % 24;
  if (const std::optional<double> value = runtime::parseFloat(input)) {
    const double expected = std::strtod(text.c_str(), &end);
    require(std::bit_cast<uint64_t>(*value) == std::bit_cast<uint64_t>(expected) && isSpaceFrom(text, end),
            "a float is the nearest");
    checkWriting(std::fabs(*value), places);
  }
  if (double value = 0; input.size() >= sizeof value) {
    std::memcpy(&value, input.data(), sizeof value);
    checkWriting(std::fabs(value), places);
  }
}

} // namespace hasten::fuzz
