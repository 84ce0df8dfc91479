// The encoding of a HastenInt, and the arithmetic that every fast path shares.
#pragma once

#include "runtime/runtime.h"

namespace hasten::runtime {

constexpr int64_t kSmallLimit = int64_t{1} << 62;

constexpr bool isSmall(HastenInt value) { return __builtin_expect((value & 1) == 0, true); }
constexpr bool areSmall(HastenInt a, HastenInt b) { return isSmall(a | b); }
constexpr bool fitsSmall(int64_t value) { return value >= -kSmallLimit && value < kSmallLimit; }
constexpr HastenInt tagSmall(int64_t value) { return static_cast<HastenInt>(value) << 1; }
constexpr int64_t untagSmall(HastenInt value) { return static_cast<int64_t>(value) >> 1; }

inline HastenInt tagBig(PyObject* object) { return reinterpret_cast<uintptr_t>(object) | 1; }
inline PyObject* untagBig(HastenInt value) { return reinterpret_cast<PyObject*>(value - 1); }

constexpr int64_t floorDivide(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a ^ b) < 0); }
constexpr int64_t floorModulo(int64_t a, int64_t b) {
  const int64_t remainder = a % b;
  return remainder != 0 && (remainder ^ b) < 0 ? remainder + b : remainder;
}

} // namespace hasten::runtime
