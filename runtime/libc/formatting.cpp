// The whole of the format specs and `%` conversions, for an int, float or str.
#include "runtime/common/character_classes.h"
#include "runtime/libc/big_ints.h"
#include "runtime/libc/floats.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace hasten::runtime {
namespace {

/// A character that is not given is 0.
struct Spec {
  Py_UCS4 fill = ' ', align = 0, sign = 0, separator = 0, type = 0;
  bool alternate = false, dropsNegativeZero = false, isPercent = false;
  int64_t width = 0, precision = -1;
};

bool isOneOf(Py_UCS4 point, const char* choices) { return point - 1 < 0x7f && strchr(choices, int(point)); }

class SpecReader {
public:
  explicit SpecReader(PyObject* text) : text_(text) {}

  /// `typeName` is that of the value.
  bool readFormatSpec(Spec& spec, const char* typeName, bool isNumber) {
    const bool hasFill = text_.length > 1 && isOneOf(text_[1], "<>^=");
    if (hasFill) spec.fill = text_[at_++];
    spec.align = take("<>^=");
    spec.sign = take("+- ");
    spec.dropsNegativeZero = take("z");
    spec.alternate = take("#");
    if (!hasFill && take("0")) spec.fill = '0', spec.align = spec.align || !isNumber ? spec.align : '=';
    spec.width = std::max<int64_t>(takeNumber(), 0);
    spec.separator = take(",_");
    if (spec.separator && take(spec.separator == ',' ? "_" : ","))
      return fail("Cannot specify both ',' and '_'.");
    if (take(".") && (spec.precision = takeNumber()) < 0) return fail("Format specifier missing precision");
    if (std::max(spec.width, spec.precision) == INT64_MAX)
      return fail("Too many decimal digits in format string");
    if (text_.length - at_ > 1) return refuse(typeName);
    if (at_ < text_.length) spec.type = text_[at_];
    if (!spec.align) spec.align = isNumber ? U'>' : U'<';
    return true;
  }

  /// The compiler has checked it.
  void readConversion(Spec& spec) {
    bool zeros = false;
    spec.isPercent = take("%");
    spec.align = '>';
    while (const Py_UCS4 flag = take("-+ #0")) {
      if (flag == '-') spec.align = '<';
      if (flag == '+' || (flag == ' ' && !spec.sign)) spec.sign = flag;
      spec.alternate |= flag == '#';
      zeros |= flag == '0';
    }
    spec.width = std::max<int64_t>(takeNumber(), 0);
    if (take(".")) spec.precision = std::max<int64_t>(takeNumber(), 0);
    spec.type = take("iu") ? 'd' : text_[at_];
    if (zeros && spec.align == '>' && spec.type != 's') spec.fill = '0', spec.align = '=';
  }

private:
  static bool fail(const char* message) { return raise(Error::ValueError, "%s", message), false; }

  bool refuse(const char* typeName) const {
    Writer message;
    message.put("Invalid format specifier '");
    message.put(text_, 0, text_.length);
    message.put("' for object of type '"), message.put(typeName), message.put('\'');
    if (const Ref text(message.finish()); text) hasten_raise_builtin(PyExc_ValueError, text);
    return false;
  }

  Py_UCS4 take(const char* choices) {
    return at_ < text_.length && isOneOf(text_[at_], choices) ? text_[at_++] : 0;
  }

  /// -1 if there is none, and INT64_MAX if it is too large.
  int64_t takeNumber() {
    int64_t value = -1;
    while (const Py_UCS4 digit = take("0123456789"))
      value = value > INT64_MAX / 10 - 1 ? INT64_MAX : std::max<int64_t>(value, 0) * 10 + (digit - '0');
    return value;
  }

  Characters text_;
  int64_t at_ = 0;
};

/// A presentation type, as an error shows it.
struct ShownType {
  explicit ShownType(Py_UCS4 type) {
    snprintf(text, sizeof text, type > ' ' && type < 0x80 ? "%c" : "\\x%x", type);
  }
  char text[12];
};

std::nullptr_t refuseType(const Spec& spec, const char* typeName) {
  return raise(Error::ValueError, "Unknown format code '%s' for object of type '%s'",
               ShownType(spec.type).text, typeName);
}

/// Consumes `body`, which may be null. Padding may go between it and `head`.
PyObject* padded(std::string_view head, PyObject* body, const Spec& spec) {
  if (!body) return nullptr;
  const int64_t room = std::max<int64_t>(spec.width - int64_t(head.size()) - PyUnicode_GET_LENGTH(body), 0);
  const int64_t before = spec.align == '>' ? room : spec.align == '^' ? room / 2 : 0;
  const int64_t inside = spec.align == '=' ? room : 0;
  Writer result;
  result.put(spec.fill, before);
  result.put(head);
  result.put(spec.fill, inside);
  result.take(body);
  result.put(spec.fill, room - before - inside);
  return result.finish();
}

/// `numeral` starts with `wholeDigits` digits, which get the separators and at least `leastDigits` places.
PyObject* signedAndGrouped(bool isNegative, const char* prefix, PyObject* numeral, int64_t wholeDigits,
                           int64_t leastDigits, const Spec& spec) {
  char head[4];
  snprintf(head, sizeof head, "%s%s",
           isNegative         ? "-"
           : spec.sign == '+' ? "+"
           : spec.sign == ' ' ? " "
                              : "",
           prefix);
  const Characters text(numeral);
  const int group = isOneOf(spec.type, "boxX") ? 4 : 3;
  int64_t places = std::max(wholeDigits, leastDigits);
  if (spec.separator && spec.fill == '0' && spec.align == '=' && wholeDigits > 0) {
    const int64_t room = spec.width - int64_t(strlen(head)) - (text.length - wholeDigits);
    places = std::max(places, room - (room - 1) / (group + 1));
  }
  Writer body;
  for (int64_t i = wholeDigits - places; i < text.length && !hasten_error_pending(); ++i) {
    const Py_UCS4 point = i < 0 ? '0' : text[i];
    body.put(isOneOf(spec.type, "XEFG") && isAsciiLower(point) ? point - 0x20 : point);
    if (spec.separator && i + 1 < wholeDigits && (wholeDigits - i - 1) % group == 0) body.put(spec.separator);
  }
  return padded(head, body.finish(), spec);
}

PyObject* formatStr(PyObject* text, const Spec& spec) {
  if (spec.type != 0 && spec.type != 's') return refuseType(spec, "str");
  const char* refused = spec.sign == ' '         ? "Space"
                        : spec.sign              ? "Sign"
                        : spec.dropsNegativeZero ? "Negative zero coercion (z)"
                        : spec.alternate         ? "Alternate form (#)"
                        : spec.align == '='      ? "'=' alignment"
                                                 : nullptr;
  if (refused && !spec.isPercent)
    return raise(Error::ValueError, "%s not allowed in string format specifier", refused);
  const int64_t length = PyUnicode_GET_LENGTH(text);
  return padded(
      "", hasten_text_slice(text, 0, spec.precision < 0 ? length : std::min(spec.precision, length)), spec);
}

PyObject* formatFloat(double value, const Spec& spec) {
  if (spec.type != 0 && !isOneOf(spec.type, "eEfFgGn%")) return refuseType(spec, "float");
  if (spec.precision > INT32_MAX) return raise(Error::ValueError, "precision too big");
  const bool isPercentage = spec.type == '%';
  const FloatStyle style{.type = spec.type == 0     ? (spec.precision < 0 ? 'r' : 'g')
                                 : isPercentage     ? 'f'
                                 : spec.type == 'n' ? 'g'
                                                    : char(spec.type | 0x20),
                         .precision = spec.precision < 0 ? 6 : int(spec.precision),
                         .keepsPoint = spec.alternate,
                         .addsZero = spec.type == 0};
  static Name percent("%");
  PyObject* spelled = spellFloat(std::fabs(isPercentage ? value * 100 : value), style);
  const Ref numeral(spelled && isPercentage ? hasten_str_append(spelled, percent) : spelled);
  if (!numeral) return nullptr;
  const char* text = PyBytes_AS_STRING(numeral);
  const bool isZero = std::isfinite(value) && strcspn(text, "123456789") >= strcspn(text, "e");
  const bool isNegative = std::signbit(value) && !std::isnan(value) && !(isZero && spec.dropsNegativeZero);
  return signedAndGrouped(isNegative, "", numeral, int64_t(strspn(text, "0123456789")), 0, spec);
}

PyObject* formatCharacter(HastenInt value, const Spec& spec) {
  if (spec.sign || spec.alternate)
    return raise(Error::ValueError, "%s not allowed with integer format specifier 'c'",
                 spec.sign ? "Sign" : "Alternate form (#)");
  if (hasten_bit_length(value) > 63)
    return raise(Error::OverflowError, "Python int too large to convert to C long");
  if (value > tagSmall(0x10ffff)) return raise(Error::OverflowError, "%%c arg not in range(0x110000)");
  return padded("", hasten_box_char(untagSmall(value)), spec);
}

PyObject* formatInt(HastenInt value, const Spec& spec, const char* typeName) {
  if (isOneOf(spec.type, "eEfFgG%")) {
    const double real = hasten_int_to_float(value);
    return real == -1 && hasten_error_pending() ? nullptr : formatFloat(real, spec);
  }
  if (spec.type != 0 && !isOneOf(spec.type, "bcdoxXn")) return refuseType(spec, typeName);
  if (spec.precision >= 0 && !spec.isPercent)
    return raise(Error::ValueError, "Precision not allowed in integer format specifier");
  if (spec.dropsNegativeZero)
    return raise(Error::ValueError, "Negative zero coercion (z) not allowed in integer format specifier");
  if (spec.type == 'c') return formatCharacter(value, spec);
  const int base = spec.type == 'b' ? 2 : spec.type == 'o' ? 8 : isOneOf(spec.type, "xX") ? 16 : 10;
  const char prefix[] = {spec.alternate && base != 10 ? '0' : '\0', char(spec.type), 0};
  const Ref numeral(digitsOfInt(value, base));
  return numeral ? signedAndGrouped(isNegative(value), prefix, numeral, PyUnicode_GET_LENGTH(numeral),
                                    spec.precision, spec)
                 : nullptr;
}

} // namespace

PyObject* host::format(PyObject* value, PyObject* text, bool percent) {
  const Ref owner(value);
  if (!value) return nullptr;
  const ObjectKind kind = value->kind;
  const char* typeName = kind == ObjectKind::Str     ? "str"
                         : kind == ObjectKind::Float ? "float"
                         : kind == ObjectKind::Int   ? "int"
                                                     : "bool";
  Spec spec;
  if (percent)
    SpecReader(text).readConversion(spec);
  else if (!SpecReader(text).readFormatSpec(spec, typeName, kind != ObjectKind::Str))
    return nullptr;
  const Py_UCS4 type = spec.type == 0 && kind == ObjectKind::Str ? 's' : spec.type;
  if (spec.separator && type != 0 && !isOneOf(type, spec.separator == '_' ? "deEfFgG%boxX" : "deEfFgG%"))
    return raise(Error::ValueError, "Cannot specify '%c' with '%s'.", char(spec.separator),
                 ShownType(type).text);

  if (kind == ObjectKind::Str) return formatStr(value, spec);
  if (kind != ObjectKind::Float)
    return formatInt(kind == ObjectKind::Int ? valueOfInt(value) : tagSmall(value == &_Py_TrueStruct), spec,
                     typeName);
  if (!percent || spec.type != 'd') return formatFloat(hasten_unbox_float(value), spec);
  const HastenInt whole = hasten_int_from_float(hasten_unbox_float(value));
  if (whole == kHastenIntError) return nullptr;
  PyObject* result = formatInt(whole, spec, "int");
  return hasten_release_tagged(whole), result;
}

} // namespace hasten::runtime
