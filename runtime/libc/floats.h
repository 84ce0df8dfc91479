#pragma once

#include "runtime/libc/writer.h"

namespace hasten::runtime {

struct FloatStyle {
  /// 'e', 'f' or 'g' as for printf, or 'r' for the fewest digits that tell it from any other.
  char type;
  int precision = 0;
  bool keepsPoint = false;
  /// A whole number gets ".0", as it does when no type is asked for.
  bool addsZero = false;
};

/// A str, for a number that is not negative.
PyObject* spellFloat(double size, FloatStyle style);

} // namespace hasten::runtime
