// Operations on whole arrays. NumPy computes each one, so its bits are those of the plain function.
#pragma once

#include "driver/gradients/walk.h"

namespace hasten::driver::gradients {

struct Operation {
  /// How it is called, and what its parameter is.
  enum class Style : uint8_t {
    Plain,     ///< With its operands.
    Reduction, ///< A bit for each axis, and kKeepsAxes.
    Joining,   ///< With a list of its operands, and the axis.
    Subscript, ///< With a tuple of all but the first. A bit for each place in it that is `:` instead.
  };
  static constexpr int64_t kKeepsAxes = 1 << kMostAxes;

  Style style = Style::Plain;
  PyObject* callable = nullptr;
  services::UfuncLoop loop{};
  const Elementwise* elementwise = nullptr;
  Pullback pullback = nullptr;
};

/// By its dotted name in `numpy`, whose text has to last.
const Operation& operationNamed(const char* name);

/// Pops its operands from `arrays.pending`. The result may have no floats until the next call of this, or of
/// `finishOperations`.
Node& apply(Arrays& arrays, const Operation& operation, int64_t count, int64_t parameter, int dtype,
            int rank);

void finishOperations(Arrays& arrays);

/// As float64s. Only for what is not active, unless it has them already.
View asFloats(Arrays& arrays, const View& view);
/// What a Subscript's operands and parameter stand for.
py::Object keyOf(Arrays& arrays, std::span<const View> operands, int64_t slices);

} // namespace hasten::driver::gradients
