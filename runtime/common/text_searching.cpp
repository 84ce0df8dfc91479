// Searching, comparing and testing text. Where characters are wider than a byte, the host mostly does it.
#include "runtime/common/character_classes.h"

#include <algorithm>

using namespace hasten::runtime;

namespace {

/// Reads the bounds as a slice does, except that `start` may stay beyond the end, where nothing is found.
void adjust(int64_t& start, int64_t& end, int64_t length) {
  if (start < 0) start = std::max<int64_t>(start + length, 0);
  end = end < 0 ? std::max<int64_t>(end + length, 0) : std::min(end, length);
}

/// For any widths.
bool occursAt(const Characters& text, int64_t at, const Characters& part) {
  for (int64_t i = 0; i < part.length; ++i)
    if (text[at + i] != part[i]) return false;
  return true;
}

// CPython's searches fail when there is no memory to widen the part. Ours cannot fail, so they go on slowly.

int64_t findWide(PyObject* object, PyObject* sought, int64_t start, int64_t end, int direction) {
  if (const int64_t found = PyUnicode_Find(object, sought, start, end, direction); found >= -1) return found;
  PyErr_Clear();
  const Characters text(object), part(sought);
  adjust(start, end, text.length);
  const int64_t last = end - part.length;
  for (int64_t at = direction > 0 ? start : last; start <= at && at <= last; at += direction)
    if (occursAt(text, at, part)) return at;
  return -1;
}

int64_t countWide(PyObject* object, PyObject* sought, int64_t start, int64_t end) {
  int64_t count = PyUnicode_Count(object, sought, start, end);
  if (count >= 0) return count;
  PyErr_Clear();
  const Characters text(object), part(sought);
  adjust(start, end, text.length);
  for (count = 0; start <= end - part.length;)
    if (occursAt(text, start, part))
      ++count, start += std::max<int64_t>(part.length, 1);
    else
      ++start;
  return count;
}

bool occursAt(const uint8_t* place, const Characters& part) {
  if (part.length > 8) return memcmp(place, part.data, part.length) == 0;
  for (int64_t i = 0; i < part.length; ++i)
    if (place[i] != part.data[i]) return false;
  return true;
}

/// `part` is not empty, and both have a width of 1.
int64_t findNarrow(const Characters& text, const Characters& part, int64_t start, int64_t end) {
  // memmem is linear, but takes longer to get going than most searches last.
  constexpr int64_t kLongestSoughtSimply = 4;
  constexpr int64_t kShortText = 64;
  if (part.length > kLongestSoughtSimply && end - start > kShortText) {
    const void* found = memmem(text.data + start, end - start, part.data, part.length);
    return found ? static_cast<const uint8_t*>(found) - text.data : -1;
  }
  for (const int64_t last = end - part.length; start <= last; ++start) {
    const auto* found =
        static_cast<const uint8_t*>(memchr(text.data + start, part.data[0], last - start + 1));
    if (!found) break;
    start = found - text.data;
    if (occursAt(found, part)) return start;
  }
  return -1;
}

template <class Test>
int64_t firstFrom(const Characters& text, int64_t start, Test test) {
  if (text.width == 1)
    while (start < text.length && !test(text.data[start])) ++start;
  else
    while (start < text.length && !test(text[start])) ++start;
  return start;
}

int64_t nextSpaceOrNot(PyObject* object, int64_t start, bool wanted) {
  const Characters text(object);
  if (!text.hasAsciiRules())
    return firstFrom(text, start, [&](Py_UCS4 c) { return isSpace(text, c) == wanted; });
  const uint64_t spaces = text.isBytes ? kSpacesOfBytes : kSpacesOfStr;
  while (start < text.length && isAmong(text.data[start], spaces) != wanted) ++start;
  return start;
}

template <class Test>
bool consistsOf(const Characters& text, Test test) {
  return text.length != 0 && firstFrom(text, 0, [&](Py_UCS4 c) { return !test(c); }) == text.length;
}

/// True if some character is in the case and none is in another.
template <class InCase, class InOtherCase>
bool isInOneCase(const Characters& text, InCase inCase, InOtherCase inOtherCase) {
  return firstFrom(text, 0, inOtherCase) == text.length && firstFrom(text, 0, inCase) != text.length;
}

bool passesByAscii(const Characters& text, HastenTextTest test) {
  switch (test) {
  case HastenTextTest::Space: return consistsOf(text, [&](Py_UCS4 c) { return isSpace(text, c); });
  case HastenTextTest::Decimal:
  case HastenTextTest::Digit:
  case HastenTextTest::Numeric: return consistsOf(text, isAsciiDigit);
  case HastenTextTest::Alpha: return consistsOf(text, isAsciiLetter);
  case HastenTextTest::Alnum:
    return consistsOf(text, [](Py_UCS4 c) { return isAsciiLetter(c) || isAsciiDigit(c); });
  case HastenTextTest::Ascii:
    return text.isAsciiStr || firstFrom(text, 0, [](Py_UCS4 c) { return c > 0x7f; }) == text.length;
  case HastenTextTest::Lower: return isInOneCase(text, isAsciiLower, isAsciiUpper);
  case HastenTextTest::Upper: return isInOneCase(text, isAsciiUpper, isAsciiLower);
  }
  return false;
}

bool passesByUnicode(const Characters& text, HastenTextTest test) {
  const auto isLower = [](Py_UCS4 c) { return Py_UNICODE_ISLOWER(c); };
  const auto isUpper = [](Py_UCS4 c) { return Py_UNICODE_ISUPPER(c); };
  switch (test) {
  case HastenTextTest::Space: return consistsOf(text, [](Py_UCS4 c) { return Py_UNICODE_ISSPACE(c); });
  case HastenTextTest::Decimal: return consistsOf(text, [](Py_UCS4 c) { return Py_UNICODE_ISDECIMAL(c); });
  case HastenTextTest::Digit: return consistsOf(text, [](Py_UCS4 c) { return Py_UNICODE_ISDIGIT(c); });
  case HastenTextTest::Numeric: return consistsOf(text, [](Py_UCS4 c) { return Py_UNICODE_ISNUMERIC(c); });
  case HastenTextTest::Alpha: return consistsOf(text, [](Py_UCS4 c) { return Py_UNICODE_ISALPHA(c); });
  case HastenTextTest::Alnum: return consistsOf(text, [](Py_UCS4 c) { return Py_UNICODE_ISALNUM(c); });
  case HastenTextTest::Ascii: return false;
  case HastenTextTest::Lower:
    return isInOneCase(text, isLower, [&](Py_UCS4 c) { return isUpper(c) || Py_UNICODE_ISTITLE(c); });
  case HastenTextTest::Upper:
    return isInOneCase(text, isUpper, [&](Py_UCS4 c) { return isLower(c) || Py_UNICODE_ISTITLE(c); });
  }
  return false;
}

} // namespace

int64_t hasten_text_find(PyObject* object, PyObject* sought, int64_t start, int64_t end) {
  const Characters text(object), part(sought);
  if (text.width != 1 || part.width != 1) return findWide(object, sought, start, end, 1);
  adjust(start, end, text.length);
  if (end - start < part.length) return -1;
  return part.length == 0 ? start : findNarrow(text, part, start, end);
}

int64_t hasten_text_find_last(PyObject* object, PyObject* sought, int64_t start, int64_t end) {
  const Characters text(object), part(sought);
  if (!text.isBytes) return findWide(object, sought, start, end, -1);
  adjust(start, end, text.length);
  for (int64_t at = end - part.length; at >= start; --at)
    if (occursAt(text.data + at, part)) return at;
  return -1;
}

int64_t hasten_text_count(PyObject* object, PyObject* sought, int64_t start, int64_t end) {
  const Characters text(object), part(sought);
  if (text.width != 1 || part.width != 1) return countWide(object, sought, start, end);
  adjust(start, end, text.length);
  if (end - start < part.length) return 0;
  if (part.length == 0) return end - start + 1;
  if (part.length == 1) return std::count(text.data + start, text.data + end, part.data[0]);
  int64_t count = 0;
  for (; (start = findNarrow(text, part, start, end)) >= 0; start += part.length) ++count;
  return count;
}

bool hasten_text_has_affix(PyObject* object, PyObject* affix, int64_t start, int64_t end, HastenSides side) {
  const Characters text(object), part(affix);
  adjust(start, end, text.length);
  if (end - start < part.length) return false;
  const int64_t at = side == HastenSides::Left ? start : end - part.length;
  return text.width == 1 && part.width == 1 ? occursAt(text.data + at, part) : occursAt(text, at, part);
}

int64_t hasten_text_next_space(PyObject* text, int64_t start) { return nextSpaceOrNot(text, start, true); }
int64_t hasten_text_next_nonspace(PyObject* text, int64_t start) {
  return nextSpaceOrNot(text, start, false);
}

int64_t hasten_text_next_line_break(PyObject* object, int64_t start) {
  constexpr uint64_t kBreaksOfBytes = 1 << '\n' | 1 << '\r';
  constexpr uint64_t kBreaksOfStr = kBreaksOfBytes | 1 << '\v' | 1 << '\f' | 0b111 << 0x1c;
  const Characters text(object);
  const uint64_t breaks = text.isBytes ? kBreaksOfBytes : kBreaksOfStr;
  if (text.hasAsciiRules()) return firstFrom(text, start, [&](Py_UCS4 c) { return isAmong(c, breaks); });
  return firstFrom(text, start,
                   [&](Py_UCS4 c) { return isAmong(c, breaks) || c == 0x85 || c == 0x2028 || c == 0x2029; });
}

bool hasten_text_passes(PyObject* object, HastenTextTest test) {
  const Characters text(object);
  return text.hasAsciiRules() ? passesByAscii(text, test) : passesByUnicode(text, test);
}

int64_t hasten_str_compare(PyObject* a, PyObject* b) {
  if (PyUnicode_KIND(a) != PyUnicode_1BYTE_KIND || PyUnicode_KIND(b) != PyUnicode_1BYTE_KIND)
    return PyUnicode_Compare(a, b);
  const int64_t longer = PyUnicode_GET_LENGTH(a) - PyUnicode_GET_LENGTH(b);
  const int order = memcmp(charactersOf(a), charactersOf(b), PyUnicode_GET_LENGTH(longer < 0 ? a : b));
  const int64_t difference = order != 0 ? order : longer;
  return (difference > 0) - (difference < 0);
}
