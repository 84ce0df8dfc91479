// What kind of character each is. CPython's tables are needed only beyond ASCII.
#pragma once

#include "runtime/common/characters.h"

namespace hasten::runtime {

constexpr bool isAsciiDigit(Py_UCS4 c) { return c - '0' < 10; }
constexpr bool isAsciiLower(Py_UCS4 c) { return c - 'a' < 26; }
constexpr bool isAsciiUpper(Py_UCS4 c) { return c - 'A' < 26; }
constexpr bool isAsciiLetter(Py_UCS4 c) { return isAsciiLower(c | 0x20); }

/// Sets of the characters up to the space, one bit each. A str has four separators that bytes do not.
constexpr uint64_t kSpacesOfBytes = uint64_t{1} << ' ' | 0b11111 << '\t';
constexpr uint64_t kSpacesOfStr = kSpacesOfBytes | uint64_t{0b1111} << 0x1c;

constexpr bool isAmong(Py_UCS4 c, uint64_t set) { return c <= ' ' && (set >> c & 1); }

inline bool isSpace(const Characters& text, Py_UCS4 c) {
  if (text.isBytes) return isAmong(c, kSpacesOfBytes);
  return c <= 0x7f ? isAmong(c, kSpacesOfStr) : Py_UNICODE_ISSPACE(c);
}

} // namespace hasten::runtime
