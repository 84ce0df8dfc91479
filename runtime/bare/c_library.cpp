// What the shared code uses of the C library, and firmware does not have. renames.yaml keeps the names
// private.
#include "runtime/bare/decimal.h"
#include "runtime/bare/heap.h"

#include <algorithm>
#include <cmath>

using namespace hasten::runtime;

// The symbol is the C library's. The name differs, since its headers declare these in ways of their own.
#define C_FUNCTION(Result, name, symbol, parameters)                                                         \
  Result name parameters __asm__(symbol);                                                                    \
  [[clang::no_builtin]] Result name parameters

namespace hasten::c_library {

C_FUNCTION(void*, allocate, "malloc", (size_t size)) { return heap::allocate(size); }
C_FUNCTION(void*, reallocate, "realloc", (void* block, size_t size)) { return heap::reallocate(block, size); }
C_FUNCTION(void, deallocate, "free", (void* block)) { heap::deallocate(block); }

C_FUNCTION(const void*, findByte, "memchr", (const void* data, int wanted, size_t size)) {
  for (const auto* next = static_cast<const char*>(data); size-- > 0; ++next)
    if (*next == char(wanted)) return next;
  return nullptr;
}

C_FUNCTION(const void*, findBytes, "memmem",
           (const void* data, size_t size, const void* wanted, size_t count)) {
  for (const auto* next = static_cast<const char*>(data); size >= count; ++next, --size)
    if (count == 0 ||
        (*next == *static_cast<const char*>(wanted) && __builtin_memcmp(next, wanted, count) == 0))
      return next;
  return nullptr;
}

C_FUNCTION(size_t, lengthOf, "strlen", (const char* text)) {
  size_t length = 0;
  while (text[length]) ++length;
  return length;
}

C_FUNCTION(int, compareTexts, "strncmp", (const char* a, const char* b, size_t most)) {
  for (; most > 0; --most, ++a, ++b)
    if (*a != *b || !*a) return static_cast<unsigned char>(*a) - static_cast<unsigned char>(*b);
  return 0;
}

C_FUNCTION(const char*, findCharacter, "strchr", (const char* text, int wanted)) {
  for (; *text != char(wanted); ++text)
    if (!*text) return nullptr;
  return text;
}

C_FUNCTION(size_t, countAmong, "strspn", (const char* text, const char* wanted)) {
  size_t length = 0;
  while (text[length] && findCharacter(wanted, text[length])) ++length;
  return length;
}

C_FUNCTION(size_t, countBefore, "strcspn", (const char* text, const char* wanted)) {
  size_t length = 0;
  while (!findCharacter(wanted, text[length])) ++length;
  return length;
}

C_FUNCTION(const char*, findAny, "strpbrk", (const char* text, const char* wanted)) {
  text += countBefore(text, wanted);
  return *text ? text : nullptr;
}

// A `long` has 32 bits on some devices.
C_FUNCTION(double, scaled, "scalbln", (double value, long exponent)) {
  return ldexp(value, int(std::clamp<long>(exponent, INT16_MIN, INT16_MAX)));
}

// Its callers pass lower case, with no leading space and no hexadecimal.
C_FUNCTION(double, parseReal, "strtod", (const char* text, const char** end)) {
  const char* first = text + (*text == '-' || *text == '+');
  const char* next = first;
  const auto takes = [&](const char* word) {
    const char* after = next;
    while (*word && *word == *after) ++word, ++after;
    return !*word && (next = after);
  };
  const double size = takes("infinity") || takes("inf") ? HUGE_VAL
                      : takes("nan")                    ? NAN
                                                        : Decimal(next).takeFloat();
  if (end) *end = next == first ? text : next;
  return *text == '-' ? -size : size;
}

} // namespace hasten::c_library
