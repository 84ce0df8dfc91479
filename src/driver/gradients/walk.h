// Loops over the elements of several arrays at once.
#pragma once

#include "driver/gradients/arrays.h"

namespace hasten::driver::gradients {

/// A walk broadcasts each of these to its shape.
struct Strided {
  double* data = nullptr;
  Axes axes{};
};

inline Strided valuesOf(const View& view) { return {view.floats(), view.axes}; }

/// Adds the slope to the target, or assigns it. A target with a stride of 0 gets the sum along that axis.
void spread(Backlog& backlog, const Slope& slope, const Axes& shape, const Strided& target, bool assigns,
            const std::array<Strided, 4>& inputs);

/// Broadcasts the source to the target.
void copyFloats(Backlog& backlog, const Strided& target, const Strided& source);

/// `b` is ignored if the loop has one input.
void runLoop(Backlog& backlog, const services::UfuncLoop& loop, const Axes& shape, const Strided& a,
             const Strided& b, const Strided& output);

} // namespace hasten::driver::gradients
