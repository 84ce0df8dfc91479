// Floats as text, on the C library's exact conversions. The process never leaves the C locale.
#include "runtime/libc/floats.h"

#include <cfloat>
#include <cmath>
#include <cstdio>

namespace hasten::runtime {
namespace {

/// As in "1.25e+02". Null if there is no memory.
PyObject* printed(const char* format, int precision, double size) {
  PyObject* text = hasten_str_blank(snprintf(nullptr, 0, format, precision, size), 0x7f);
  if (text) snprintf(PyBytes_AS_STRING(text), PyUnicode_GET_LENGTH(text) + 1, format, precision, size);
  return text;
}

/// The same, with the fewest digits that read back as the number.
PyObject* shortest(double size) {
  for (int precision = 0;; ++precision) {
    Ref text(printed("%.*e", precision, size));
    if (!text) return nullptr;
    char* digits = PyBytes_AS_STRING(text);
    const double nearest = strtod(digits, nullptr);
    if (nearest == size) return text.release();
    // Above a power of two there is more room than below it, so the next numeral up may do.
    char& last = digits[precision == 0 ? 0 : precision + 1];
    if (nearest < size && last != '9' && (++last, strtod(digits, nullptr) == size)) return text.release();
  }
}

} // namespace

PyObject* spellFloat(double size, FloatStyle style) {
  if (!std::isfinite(size)) return makeAscii(std::isnan(size) ? "nan" : "inf");
  if (style.type == 'f') return printed(style.keepsPoint ? "%#.*f" : "%.*f", style.precision, size);
  if (style.type == 'e') return printed(style.keepsPoint ? "%#.*e" : "%.*e", style.precision, size);

  const int precision = std::max(style.precision, 1);
  const Ref text(style.type == 'r' ? shortest(size) : printed("%.*e", precision - 1, size));
  if (!text) return nullptr;
  const std::string_view whole = Characters(text).view();
  const char* mark = strchr(whole.data(), 'e');
  int exponent = 0;
  for (const char* digit = mark + 2; *digit; ++digit) exponent = 10 * exponent + (*digit - '0');
  if (mark[1] == '-') exponent = -exponent;
  // The digits after the first.
  std::string_view rest(std::min(whole.data() + 2, mark), mark);
  while (!(style.keepsPoint && style.type == 'g') && rest.ends_with('0')) rest.remove_suffix(1);
  const auto digitAt = [&](int place) {
    return place == 0 ? whole[0] : place > 0 && place <= int(rest.size()) ? rest[place - 1] : '0';
  };

  const int limit = style.type == 'r' ? 16 : precision - style.addsZero;
  const bool hasExponent = exponent < -4 || exponent >= limit;
  const int point = hasExponent ? 0 : exponent;
  const int last = std::max(int(rest.size()), point + (style.addsZero && !hasExponent));
  Writer result;
  for (int place = std::min(point, 0); place <= last; ++place) {
    result.put(digitAt(place));
    if (place == point && (place < last || style.keepsPoint)) result.put('.');
  }
  if (hasExponent) result.put(mark);
  return result.finish();
}

PyObject* host::floatToStr(double value) {
  Writer result;
  if (std::signbit(value) && !std::isnan(value)) result.put('-');
  result.take(spellFloat(std::fabs(value), {.type = 'r', .addsZero = true}));
  return result.finish();
}

} // namespace hasten::runtime

using namespace hasten::runtime;

double hasten_round_float(double value, int64_t places) {
  constexpr int kMostPlaces = 323;
  if (!std::isfinite(value) || places > kMostPlaces) return value;
  if (places < -DBL_MAX_10_EXP) return 0.0 * value;
  // With the whole part spelled out and a 1 for any fraction, rounding to tens is rounding a numeral.
  char text[DBL_MAX_10_EXP + kMostPlaces + 8] = "0";
  const double size = std::fabs(value);
  const int length = 1 + snprintf(text + 1, sizeof text - 1, "%.*f", int(std::max<int64_t>(places, 0)),
                                  places < 0 ? std::trunc(size) : size);
  if (places < 0) {
    const auto cut = int(length + places);
    if (cut < 1) return 0.0 * value;
    const bool hasMore = size != std::trunc(size) || text[cut + 1 + strspn(text + cut + 1, "0")] != 0;
    bool carries = text[cut] > '5' || (text[cut] == '5' && (hasMore || text[cut - 1] % 2 == 1));
    memset(text + cut, '0', length - cut);
    for (int i = cut - 1; carries; --i) carries = text[i] == '9', text[i] = carries ? '0' : char(text[i] + 1);
  }
  const double result = strtod(text, nullptr);
  if (std::isinf(result)) return raise(Error::OverflowError, "rounded value too large to represent"), -1;
  return std::copysign(result, value);
}
