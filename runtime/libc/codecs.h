#pragma once

#include "runtime/libc/objects.h"

namespace hasten::runtime {

/// What to do with a lone surrogate.
enum class Surrogates : uint8_t { Refuse, Unescape, Backslash };

PyObject* encodeUtf8(PyObject* text, Surrogates surrogates);
/// As in \xe9, \u20ac and \U0001f600.
struct Escape {
  explicit Escape(uint32_t point);
  char text[11];
};

} // namespace hasten::runtime
