// Between numbers and text, and format specs. What is unusual goes to the host, which also words most errors.
#include "runtime/common/character_classes.h"

#include "runtime/core/numerals.h"
#include "runtime/core/tagged.h"

#include <algorithm>
#include <cmath>

using namespace hasten::runtime;

namespace {

/// What a format spec or a `%` conversion asks for. A character that is not given is 0.
struct Spec {
  char fill = ' ';
  char align = 0;
  char sign = 0;
  bool alternate = false;
  bool zeros = false;
  int64_t width = 0;
  char separator = 0;
  int64_t precision = -1;
  char type = 0;
};

bool isOneOf(char c, std::string_view choices) { return std::ranges::find(choices, c) != choices.end(); }

char takeOneOf(std::string_view& text, std::string_view choices) {
  if (text.empty() || !isOneOf(text.front(), choices)) return 0;
  const char taken = text.front();
  text.remove_prefix(1);
  return taken;
}

/// -1 if there is no digit. It leaves the digits of a huge number, so that the spec is declined.
int64_t takeNumber(std::string_view& text) {
  int64_t value = -1;
  for (; !text.empty() && isAsciiDigit(text.front()) && value < 100'000; text.remove_prefix(1))
    value = std::max<int64_t>(value, 0) * 10 + (text.front() - '0');
  return value;
}

bool readFormatSpec(std::string_view text, Spec& spec) {
  const bool hasFill = text.size() > 1 && isOneOf(text[1], "<>^=");
  if (hasFill) {
    spec.fill = text.front();
    text.remove_prefix(1);
  }
  spec.align = takeOneOf(text, "<>^=");
  spec.sign = takeOneOf(text, "+- ");
  spec.alternate = takeOneOf(text, "#");
  spec.zeros = !hasFill && takeOneOf(text, "0");
  if (spec.zeros) spec.fill = '0';
  spec.width = takeNumber(text);
  spec.separator = takeOneOf(text, ",_");
  if (takeOneOf(text, ".") && (spec.precision = takeNumber(text)) < 0) return false;
  spec.type = takeOneOf(text, "dxXobf%s");
  // Zeros that pad a number are grouped too.
  return text.empty() && !(spec.separator && spec.fill == '0');
}

bool readConversion(std::string_view text, Spec& spec) {
  text.remove_prefix(1);
  while (const char flag = takeOneOf(text, "-+ #0")) {
    if (flag == '-') spec.align = '<';
    if (flag == '+' || (flag == ' ' && !spec.sign)) spec.sign = flag;
    spec.alternate |= flag == '#';
    spec.zeros |= flag == '0';
  }
  spec.width = takeNumber(text);
  if (takeOneOf(text, ".")) spec.precision = std::max<int64_t>(takeNumber(text), 0);
  spec.type = takeOneOf(text, "dxXofs");
  if (spec.zeros && !spec.align && spec.type != 's')
    spec.fill = '0', spec.align = '=';
  else if (!spec.align)
    spec.align = '>';
  return text.empty();
}

bool readSpec(PyObject* object, bool percent, Spec& spec) {
  const Characters text(object);
  return text.isAsciiStr && (percent ? readConversion : readFormatSpec)(text.view(), spec);
}

int64_t paddingBefore(char align, int64_t padding) {
  return align == '<' ? 0 : align == '^' ? padding / 2 : padding;
}

/// Adds the sign and the padding to a numeral whose last `digitCount` characters follow any prefix.
PyObject* finish(Numeral& numeral, size_t digitCount, bool negative, const Spec& spec) {
  if (negative || spec.sign == '+' || spec.sign == ' ') numeral.prepend(negative ? '-' : spec.sign);
  const std::string_view text = numeral.view();
  const int64_t padding = spec.width - int64_t(text.size());
  if (padding <= 0) return makeAscii(text);
  PyObject* result = blankAscii(spec.width);
  if (!result) return nullptr;
  const char align = spec.align ? spec.align : spec.zeros ? '=' : '>';
  const size_t ahead = align == '=' ? text.size() - digitCount : 0;
  uint8_t* to = asciiOf(result);
  memset(to, spec.fill, spec.width);
  copyBytes(to, text.data(), ahead);
  copyBytes(to + ahead + paddingBefore(align, padding), text.data() + ahead, text.size() - ahead);
  return result;
}

uint64_t magnitudeOf(HastenInt small) { return std::abs(untagSmall(small)); }

/// CPython's own wording of this error takes several times as long.
bool rejectPlainNonNumber(PyObject* object) {
  static Name opening("invalid literal for int() with base 10: '"), closing("'");
  constexpr int64_t kLongestShownWhole = 100;
  const Characters text(object);
  const auto isPlain = [](char c) { return c >= ' ' && c <= '~' && c != '\'' && c != '\\'; };
  const auto mayBeInNumber = [](char c) { return isAsciiDigit(c) || isOneOf(c, " +-_"); };
  if (!text.isAsciiStr || text.length > kLongestShownWhole || !std::ranges::all_of(text.view(), isPlain) ||
      std::ranges::all_of(text.view(), mayBeInNumber))
    return false;
  PyObject* const parts[] = {opening, object, closing};
  if (const Ref message(hasten_op_join_strings(parts, 3)); message)
    hasten_raise_builtin(PyExc_ValueError, message);
  return true;
}

} // namespace

PyObject* hasten_int_to_str(HastenInt value) {
  if (!isSmall(value)) return host::intToStr(value);
  Numeral numeral;
  numeral.prependDecimal(magnitudeOf(value));
  if (untagSmall(value) < 0) numeral.prepend('-');
  return makeAscii(numeral.view());
}

PyObject* hasten_float_to_str(double value) {
  if (Numeral numeral; numeral.prependShortest(std::fabs(value))) {
    if (std::signbit(value)) numeral.prepend('-');
    return makeAscii(numeral.view());
  }
  return host::floatToStr(value);
}

HastenInt hasten_text_to_int(PyObject* object, int64_t base) {
  const Characters text(object);
  if (const auto value = text.width == 1 ? parseInteger(text.view(), base) : std::nullopt)
    return hasten_int_from_i64(*value);
  if (base == 10 && rejectPlainNonNumber(object)) return kHastenIntError;
  return host::textToInt(object, base);
}

double hasten_text_to_float(PyObject* object) {
  const Characters text(object);
  if (const auto value = text.width == 1 ? parseFloat(text.view()) : std::nullopt) return *value;
  return host::textToFloat(object);
}

PyObject* hasten_format_int(HastenInt value, PyObject* text, bool percent) {
  Spec spec;
  const bool isUsual = isSmall(value) && readSpec(text, percent, spec) && spec.precision < 0;
  const bool isDecimal = spec.type == 0 || spec.type == 'd';
  if (!isUsual || !(isDecimal || (isOneOf(spec.type, "xXob") && !spec.separator)))
    return host::format(hasten_box_int(value), text, percent);
  Numeral numeral;
  if (isDecimal)
    numeral.prependDecimal(magnitudeOf(value), spec.separator);
  else
    numeral.prependBits(magnitudeOf(value),
                        spec.type == 'b'   ? 1
                        : spec.type == 'o' ? 3
                                           : 4,
                        spec.type == 'X');
  const size_t digitCount = numeral.view().size();
  if (spec.alternate && !isDecimal) {
    numeral.prepend(spec.type);
    numeral.prepend('0');
  }
  return finish(numeral, digitCount, untagSmall(value) < 0, spec);
}

PyObject* hasten_format_float(double value, PyObject* text, bool percent) {
  Spec spec;
  Numeral numeral;
  const auto write = [&] {
    const double magnitude = std::fabs(value);
    if (spec.type == 0) return spec.precision < 0 && !spec.separator && numeral.prependShortest(magnitude);
    if (spec.type == '%') numeral.prepend('%');
    return isOneOf(spec.type, "f%") &&
           numeral.prependFixed(spec.type == '%' ? magnitude * 100 : magnitude,
                                spec.precision < 0 ? 6 : spec.precision, spec.separator);
  };
  if (!readSpec(text, percent, spec) || spec.alternate || !write())
    return host::format(hasten_box_float(value), text, percent);
  return finish(numeral, numeral.view().size(), std::signbit(value), spec);
}

PyObject* hasten_format_str(PyObject* value, PyObject* text, bool percent) {
  Spec spec;
  if (!readSpec(text, percent, spec) || (spec.type != 0 && spec.type != 's') || spec.sign || spec.alternate ||
      spec.separator || spec.precision >= 0 || spec.align == '=')
    return host::format(Py_NewRef(value), text, percent);
  const int64_t padding = std::max<int64_t>(spec.width - PyUnicode_GET_LENGTH(value), 0);
  const int64_t before = paddingBefore(spec.align ? spec.align : '<', padding);
  return hasten_str_padded(value, before, padding - before, spec.fill);
}
