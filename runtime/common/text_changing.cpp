// Text that differs a little from other text: stripped, in another case, with replacements, or encoded.
#include "runtime/common/character_classes.h"

#include <algorithm>

using namespace hasten::runtime;

namespace {

template <class Test>
PyObject* stripWhile(PyObject* object, HastenSides sides, Test isStripped) {
  const Characters text(object);
  int64_t start = 0;
  int64_t end = text.length;
  while (sides != HastenSides::Right && start < end && isStripped(text[start])) ++start;
  while (sides != HastenSides::Left && start < end && isStripped(text[end - 1])) --end;
  return end - start == text.length ? Py_NewRef(object) : hasten_text_slice(object, start, end);
}

constexpr uint8_t lowered(uint8_t c) { return c + (isAsciiUpper(c) ? 0x20 : 0); }
constexpr uint8_t raised(uint8_t c) { return c - (isAsciiLower(c) ? 0x20 : 0); }

void changeCase(const uint8_t* from, int64_t length, uint8_t* to, HastenCase wanted) {
  switch (wanted) {
  case HastenCase::Lower:
  case HastenCase::CaseFold: std::transform(from, from + length, to, lowered); return;
  case HastenCase::Upper: std::transform(from, from + length, to, raised); return;
  case HastenCase::Capitalize:
    std::transform(from, from + length, to, lowered);
    to[0] = raised(from[0]);
    return;
  case HastenCase::Title:
    for (int64_t i = 0; i < length; ++i)
      to[i] = i > 0 && isAsciiLetter(from[i - 1]) ? lowered(from[i]) : raised(from[i]);
    return;
  case HastenCase::SwapCase:
    for (int64_t i = 0; i < length; ++i) to[i] = from[i] ^ (isAsciiLetter(from[i]) ? 0x20 : 0);
    return;
  }
}

} // namespace

PyObject* hasten_text_strip(PyObject* object, PyObject* characters, HastenSides sides) {
  if (characters == Py_None)
    return stripWhile(object, sides, [text = Characters(object)](Py_UCS4 c) { return isSpace(text, c); });
  return stripWhile(object, sides, [set = Characters(characters)](Py_UCS4 c) {
    for (int64_t i = 0; i < set.length; ++i)
      if (set[i] == c) return true;
    return false;
  });
}

PyObject* hasten_text_in_case(PyObject* object, HastenCase wanted) {
  const Characters text(object);
  if (!text.hasAsciiRules()) return host::strInCase(object, wanted);
  // Most words are in lower case already, and the same str may also know its hash.
  if (text.length == 0 ||
      (wanted == HastenCase::Lower && std::none_of(text.data, text.data + text.length, isAsciiUpper)))
    return Py_NewRef(object);
  PyObject* result = text.isBytes ? hasten_bytes_blank(text.length) : blankAscii(text.length);
  if (result) changeCase(text.data, text.length, writable(result), wanted);
  return result;
}

PyObject* hasten_str_replace(PyObject* text, PyObject* old, PyObject* replacement, int64_t most) {
  return PyUnicode_Replace(text, old, replacement, most);
}

PyObject* hasten_str_encode(PyObject* text, HastenCodec codec) {
  if (codec == HastenCodec::Utf8) return PyUnicode_AsUTF8String(text);
  return codec == HastenCodec::Ascii ? PyUnicode_AsASCIIString(text) : PyUnicode_AsLatin1String(text);
}

PyObject* hasten_bytes_decode(PyObject* data, HastenCodec codec) {
  const std::string_view bytes = Characters(data).view();
  if (bytes.size() <= kLongestSpare && hasten_text_passes(data, HastenTextTest::Ascii))
    return makeAscii(bytes);
  const auto decode = codec == HastenCodec::Utf8    ? PyUnicode_DecodeUTF8
                      : codec == HastenCodec::Ascii ? PyUnicode_DecodeASCII
                                                    : PyUnicode_DecodeLatin1;
  return decode(bytes.data(), Py_ssize_t(bytes.size()), nullptr);
}
