// The derivatives of NumPy's elementwise functions.
#pragma once

#include "driver/gradients/walk.h"

namespace hasten::driver::gradients {

struct Elementwise {
  std::string_view name;
  /// For each operand. A step function has none.
  Slope first, second;
};

/// Null if there is none.
const Elementwise* elementwiseNamed(std::string_view name);

/// `g`
extern const Slope kWhole;
/// `g * a`
extern const Slope kTimes;
/// `g` where `y` is not 0, and where it is.
extern const Slope kIfTrue, kIfFalse;
/// 1 where `a` equals `y`, and `g / b` there.
extern const Slope kTie, kShareOfTie;

} // namespace hasten::driver::gradients
