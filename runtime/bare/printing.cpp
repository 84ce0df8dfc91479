#include "runtime/bare/printing.h"

#include "runtime/bare/decimal.h"

#include <algorithm>

namespace hasten::runtime {
namespace {

/// Counts every character, and keeps those that fit.
struct Printer {
  void put(char character) {
    if (++length < size) buffer[length - 1] = character;
  }

  void putWhole(uint64_t value, unsigned base, int width) {
    if (value >= base || width > 1) putWhole(value / base, base, width - 1);
    put("0123456789abcdef"[value % base]);
  }

  void putReal(double value, bool hasExponent, int precision, bool keepsPoint) {
    Decimal number(value);
    number.keepDigits(int64_t{precision} + (hasExponent ? 1 : number.point()));
    const int point = hasExponent ? 1 : number.point();
    for (int place = std::min(point - 1, 0); place < point; ++place) put(number.digitAt(place));
    if (precision > 0 || keepsPoint) put('.');
    for (int64_t place = 0; place < precision; ++place) put(number.digitAt(point + place));
    if (!hasExponent) return;
    const int exponent = value == 0 ? 0 : number.point() - 1;
    put('e'), put(exponent < 0 ? '-' : '+');
    putWhole(exponent < 0 ? -exponent : exponent, 10, 2);
  }

  char* buffer;
  size_t size, length = 0;
};

} // namespace

int printInto(char* buffer, size_t size, const char* format, const Printed* values) {
  Printer out{buffer, size};
  for (; *format; ++format) {
    if (*format != '%' || *++format == '%') {
      out.put(*format);
      continue;
    }
    int width = 0, precision = 6;
    bool keepsPoint = false;
    for (;; ++format) {
      if (*format >= '0' && *format <= '9')
        width = 10 * width + (*format - '0');
      else if (*format == '*')
        precision = int(values++->integer);
      else if (*format == '#')
        keepsPoint = true;
      else if (*format != '.' && *format != 'l' && *format != 'z')
        break;
    }
    const Printed value = *values++;
    if (*format == 's')
      for (const char* each = value.text; *each; ++each) out.put(*each);
    else if (*format == 'c')
      out.put(char(value.integer));
    else if (*format == 'e' || *format == 'f')
      out.putReal(value.real, *format == 'e', precision, keepsPoint);
    else if (*format == 'd' && value.integer < 0)
      out.put('-'), out.putWhole(-uint64_t(value.integer), 10, width - 1);
    else
      out.putWhole(value.integer, *format == 'x' ? 16 : 10, width);
  }
  if (size != 0) buffer[std::min(out.length, size - 1)] = 0;
  return int(out.length);
}

} // namespace hasten::runtime
