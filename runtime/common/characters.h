// Reading and making exact str and bytes objects, in CPython's own layout.
#pragma once

#include "runtime/common/host.h"

#include "runtime/core/bare_metal.h"
#include "runtime/core/sanitizer.h"
#include "runtime/text.h"

#include <string_view>

namespace hasten::runtime {

/// The characters of an exact str or bytes.
struct Characters {
  explicit Characters(PyObject* text) : isBytes(PyBytes_CheckExact(text)) {
    data = static_cast<const uint8_t*>(isBytes ? PyBytes_AS_STRING(text) : charactersOf(text));
    length = isBytes ? PyBytes_GET_SIZE(text) : PyUnicode_GET_LENGTH(text);
    width = isBytes ? 1 : PyUnicode_KIND(text);
    isAsciiStr = !isBytes && PyUnicode_IS_ASCII(text);
  }

  Py_UCS4 operator[](int64_t index) const { return PyUnicode_READ(width, data, index); }
  /// True if only ASCII counts as a letter, digit or space here, or only ASCII occurs.
  bool hasAsciiRules() const { return isBytes || isAsciiStr; }
  /// For a width of 1.
  std::string_view view() const { return {reinterpret_cast<const char*>(data), size_t(length)}; }

  const uint8_t* data;
  int64_t length;
  unsigned width;
  bool isBytes;
  bool isAsciiStr;
};

/// For new text that nothing else has seen.
inline uint8_t* writable(PyObject* text) { return const_cast<uint8_t*>(Characters(text).data); }

/// Most text is so short that a call of memcpy would cost more than the copying.
inline void copyBytes(uint8_t* to, const void* source, size_t size) {
  const auto* from = static_cast<const uint8_t*>(source);
  if (size > 16) {
    memcpy(to, from, size);
  } else if (size >= 8) {
    memcpy(to, from, 8);
    memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    memcpy(to, from, 4);
    memcpy(to + size - 4, from + size - 4, 4);
  } else if (size != 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

// ---- Short ASCII strs that native code frees are kept for the next of the same length. Nothing is assumed
// of the allocator, since each has exactly the size that it is used for. Without the GIL none are kept: a
// count cannot be seen to reach zero there, and CPython's allocator has a free list for each thread.

constexpr bool kKeepsSpares = !kFreeThreaded && !kSanitized && !kBare;
constexpr int64_t kLongestSpare = 63;
constexpr int64_t kMostSparesOfOneLength = 1024;

struct SpareStrs {
  /// Each holds the next in place of its hash.
  PyObject* first;
  int64_t count;
};
extern SpareStrs spareStrs[kLongestSpare + 1];

/// Takes an object whose count has reached zero, unless it is not such a str or there are enough.
inline bool keepAsSpare(PyObject* dead) {
  if (!kKeepsSpares || !PyUnicode_CheckExact(dead) || !isPlainAscii(dead) ||
      PyUnicode_GET_LENGTH(dead) > kLongestSpare)
    return false;
  SpareStrs& spares = spareStrs[PyUnicode_GET_LENGTH(dead)];
  if (spares.count == kMostSparesOfOneLength) return false;
  as<PyASCIIObject>(dead)->hash = reinterpret_cast<Py_hash_t>(spares.first);
  spares = {dead, spares.count + 1};
  return true;
}

inline uint8_t* asciiOf(PyObject* compact) {
  return reinterpret_cast<uint8_t*>(as<PyASCIIObject>(compact) + 1);
}

/// A str whose characters the caller writes, at asciiOf.
inline PyObject* blankAscii(int64_t length) {
  PyObject* text = kKeepsSpares && length <= kLongestSpare ? spareStrs[length].first : nullptr;
  if (!text) return PyUnicode_New(length, 0x7f);
  spareStrs[length] = {reinterpret_cast<PyObject*>(as<PyASCIIObject>(text)->hash),
                       spareStrs[length].count - 1};
#if !HASTEN_FREE_THREADED
  text->ob_refcnt = 1;
#endif
  as<PyASCIIObject>(text)->hash = -1;
  return text;
}

inline PyObject* makeAscii(std::string_view characters) {
  if (characters.size() == 1) return hasten_box_char(characters[0]);
  PyObject* text = blankAscii(int64_t(characters.size()));
  if (text) copyBytes(asciiOf(text), characters.data(), characters.size());
  return text;
}

/// CPython's own str for each Latin-1 character, or null until it is first needed.
extern PyObject* latin1Strs[256];
PyObject* boxNewChar(int64_t codePoint);

/// hasten_text_put, for any widths.
void putWide(PyObject* blank, int64_t at, PyObject* piece);

} // namespace hasten::runtime
