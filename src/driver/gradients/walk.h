// Loops over the elements of several arrays at once.
#pragma once

#include "driver/gradients/arrays.h"
#include "runtime/services.h"

#include <array>

namespace hasten::driver::gradients {

/// A walk broadcasts each of these to its shape.
struct Strided {
  double* data = nullptr;
  Axes axes{};
};

inline Strided valuesOf(const View& view) { return {view.floats(), view.axes}; }

/// One operand's share of an adjoint `g`, given the operands `a` and `b` and the result `y`.
struct Slope {
  using Kernel = void (*)(double* target, const double* g, const double* a, const double* b, const double* y,
                          int64_t count);
  Kernel add = nullptr, assign = nullptr;
  bool readsA = false, readsB = false, readsY = false;
  /// The ufunc that makes `b` of `a`, if any.
  const char* helper = nullptr;
};

/// Adds the slope to the target, or assigns it. A target with a stride of 0 gets the sum along that axis.
void spread(const Slope& slope, const Axes& shape, const Strided& target, bool assigns,
            const std::array<Strided, 4>& inputs);

/// Broadcasts the source to the target.
void copyFloats(const Strided& target, const Strided& source);

/// `b` is ignored if the loop has one input.
void runLoop(const services::UfuncLoop& loop, const Axes& shape, const Strided& a, const Strided& b,
             const Strided& output);

bool areFinite(const double* values, int64_t count);

} // namespace hasten::driver::gradients
