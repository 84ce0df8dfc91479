// `int` and `float` of any text.
#include "runtime/common/character_classes.h"
#include "runtime/libc/big_ints.h"
#include "runtime/standalone_library.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hasten::runtime {

int mostDigits = 4300;

namespace {

/// As bytes, with no space around it, with ASCII for any script's digits, and in lower case.
PyObject* simplified(PyObject* object) {
  const Characters text(object);
  const auto isBlank = [&](Py_UCS4 point) {
    return text.isAsciiStr || point < 0x7f ? isAmong(point, kSpacesOfBytes) : isSpace(text, point);
  };
  int64_t start = 0, end = text.length;
  while (start < end && isBlank(text[start])) ++start;
  while (start < end && isBlank(text[end - 1])) --end;
  PyObject* result = hasten_bytes_blank(end - start);
  for (int64_t i = start; result && i < end; ++i) {
    const Py_UCS4 point = text[i];
    const bool isForeignDigit = point > 0x7f && !text.isBytes && Py_UNICODE_ISDECIMAL(point);
    writable(result)[i - start] = isForeignDigit        ? '0' + unicode::digitValue(point)
                                  : isAsciiUpper(point) ? point | 0x20
                                  : point - 1 < 0x7f    ? point
                                                        : '?';
  }
  return result;
}

/// Takes them out, in place. False unless each is between two digits.
bool dropUnderscores(char* text, auto isDigit) {
  char* to = text;
  for (const char* from = text; *from; ++from) {
    if (*from != '_')
      *to++ = *from;
    else if (to == text || !isDigit(to[-1]) || !isDigit(from[1]))
      return false;
  }
  return *to = 0, true;
}

double floatOfText(PyObject* object, PyObject* shown) {
  const Ref simple(simplified(object));
  if (!simple) return -1;
  char* text = PyBytes_AS_STRING(simple);
  // strtod also takes hexadecimal, a NaN's payload and leading space.
  if (dropUnderscores(text, isAsciiDigit) && *text > ' ' && !strpbrk(text, "x(")) {
    char* end;
    if (const double value = strtod(text, &end); *end == 0) return value;
  }
  return raiseShowing(Error::ValueError, "could not convert string to float: ", shown), -1;
}

} // namespace

HastenInt host::textToInt(PyObject* object, int64_t givenBase) {
  const Ref simple(simplified(object));
  if (!simple) return kHastenIntError;
  char* text = PyBytes_AS_STRING(simple);
  const bool isNegative = *text == '-';
  text += *text == '-' || *text == '+';
  const int64_t prefixed = text[0] != '0'   ? 0
                           : text[1] == 'x' ? 16
                           : text[1] == 'o' ? 8
                           : text[1] == 'b' ? 2
                                            : 0;
  const int64_t base = givenBase != 0 ? givenBase : prefixed != 0 ? prefixed : 10;
  // In a literal, only zero starts with a zero.
  const int64_t bound = givenBase == 0 && prefixed == 0 && text[0] == '0' ? 1 : base;
  if (prefixed == base) text += text[2] == '_' ? 3 : 2;
  const auto isDigit = [&](char c) {
    return (isAsciiDigit(c) ? c - '0' : isAsciiLower(c) ? c - 'a' + 10 : bound) < bound;
  };
  const bool isSpacedWell = dropUnderscores(text, isDigit);
  const std::string_view digits(text);
  if (!isSpacedWell || digits.empty() || !std::ranges::all_of(digits, isDigit)) {
    char opening[48];
    snprintf(opening, sizeof opening, "invalid literal for int() with base %d: ", int(givenBase));
    return raiseShowing(Error::ValueError, opening, object, 200), kHastenIntError;
  }
  if (mostDigits == 0 || std::ssize(digits) <= mostDigits || std::has_single_bit(uint64_t(base)))
    return intFromDigits(digits, int(base), isNegative);
  raise(Error::ValueError,
        "Exceeds the limit (%d digits) for integer string conversion: value has %zu digits; use "
        "sys.set_int_max_str_digits() to increase the limit",
        mostDigits, digits.size());
  return kHastenIntError;
}

double host::textToFloat(PyObject* object) { return floatOfText(object, object); }

PyObject* host::intToStr(HastenInt value) {
  static Name minus("-");
  Ref digits(digitsOfInt(value, 10));
  return digits && isNegative(value) ? hasten_str_append(Py_NewRef(minus), digits) : digits.release();
}

} // namespace hasten::runtime

int64_t hasten_digit_limit() { return hasten::runtime::mostDigits; }
void hasten_set_digit_limit(int64_t limit) { hasten::runtime::mostDigits = int(limit); }

double hasten_bytearray_to_float(PyObject* data, PyObject* shown) {
  return hasten::runtime::floatOfText(data, shown);
}
