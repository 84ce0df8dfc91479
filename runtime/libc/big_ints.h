// Ints of any size, on LibTomMath.
#pragma once

#include "runtime/libc/errors.h"

#include "runtime/core/tagged.h"

#include <tommath.h>

namespace hasten::runtime {

/// A number to compute with. Like CPython, it takes a failure of the library for a lack of memory.
class Big {
public:
  Big() : isSound_(mp_init(&own_) == MP_OKAY) {}
  /// It borrows the digits of a big int.
  explicit Big(HastenInt value);
  Big(const Big&) = delete;
  ~Big() { mp_clear(&own_); }

  operator const mp_int*() const { return borrowed_ ? borrowed_ : &own_; }
  const mp_int* operator->() const { return *this; }
  explicit operator bool() const { return isSound_; }

  /// Calls a function of the library whose last parameter is its result.
  template <typename Function, typename... Arguments>
  Big& set(Function function, const Arguments&... arguments) {
    isSound_ = isSound_ && (isUsable(arguments) && ...) && function(arguments..., &own_) == MP_OKAY;
    borrowed_ = nullptr;
    return *this;
  }

  /// Gives up its digits. kHastenIntError, with MemoryError, if anything has failed.
  HastenInt finish();

private:
  static bool isUsable(const Big& other) { return other.isSound_; }
  static bool isUsable(const auto&) { return true; }

  mp_int own_{};
  const mp_int* borrowed_ = nullptr;
  bool isSound_ = true;
};

/// `digits` are those of the base, in ASCII.
HastenInt intFromDigits(std::string_view digits, int base, bool isNegative);
/// Those of its absolute value, in lower case. Null, with CPython's error, for too many in base 10.
PyObject* digitsOfInt(HastenInt value, int base);
bool isNegative(HastenInt value);

/// CPython converts no more between an int and text, unless the base is a power of two.
constexpr int kMostDigits = 4300;

} // namespace hasten::runtime
