#include "driver/gradients/walk.h"

#include "driver/gradients/operations.h"
#include "driver/gradients/slopes.h"

#include <algorithm>

namespace hasten::driver::gradients {
namespace {

/// A shorter row costs more in overhead than a long stride does.
constexpr int64_t kShortRow = Slope::kStrip;

/// Calls `row` with a count, and with where each array starts and its step.
template <size_t N, class Visit>
void forEachRow(const Axes& shape, const std::array<const Strided*, N>& arrays, Visit row) {
  if (shape.rank == 1) {
    std::array<double*, N> starts;
    std::array<int64_t, N> steps;
    for (size_t k = 0; k < N; ++k)
      starts[k] = arrays[k]->data, steps[k] = arrays[k]->axes.strideAlong(0, shape);
    return row(shape.shape[0], starts, steps);
  }
  struct Axis {
    int64_t extent = 1;
    std::array<int64_t, N> steps{};
  };
  // The innermost comes first.
  std::array<Axis, kMostAxes> axes;
  int count = 0;
  for (int index = shape.rank - 1; index >= 0; --index) {
    if (shape.shape[index] == 1) continue;
    Axis axis{shape.shape[index]};
    bool continues = count > 0;
    for (size_t k = 0; k < N; ++k) {
      axis.steps[k] = arrays[k]->axes.strideAlong(index, shape);
      continues = continues && axis.steps[k] == axes[count - 1].steps[k] * axes[count - 1].extent;
    }
    if (continues)
      axes[count - 1].extent *= axis.extent;
    else
      axes[count++] = axis;
  }
  if (axes[0].extent < kShortRow) std::swap(axes[0], *std::ranges::max_element(axes, {}, &Axis::extent));
  for (int64_t i = 0; i < axes[3].extent; ++i)
    for (int64_t j = 0; j < axes[2].extent; ++j)
      for (int64_t l = 0; l < axes[1].extent; ++l) {
        std::array<double*, N> starts;
        for (size_t k = 0; k < N; ++k)
          starts[k] =
              arrays[k]->data + (i * axes[3].steps[k]) + (j * axes[2].steps[k]) + (l * axes[1].steps[k]);
        row(axes[0].extent, starts, axes[0].steps);
      }
}

constexpr Strided kUnread;

} // namespace

void spread(Backlog& backlog, const Slope& slope, const Axes& shape, const Strided& target, bool assigns,
            const std::array<Strided, 4>& inputs) {
  const auto input = [&](size_t index, bool isRead) { return isRead ? &inputs[index] : &kUnread; };
  const services::UfuncLoop* helper = slope.helper ? &operationNamed(slope.helper).loop : nullptr;
  if (helper && !helper->function) throw GiveUp();
  const std::array arrays{inputs.data(), input(1, slope.readsA), input(2, slope.readsB),
                          input(3, slope.readsY), &target};
  forEachRow(shape, arrays, [&](int64_t count, const auto& starts, const auto& steps) {
    backlog.run({count, starts, steps, slope.add, slope.assign, helper, assigns});
  });
}

void copyFloats(Backlog& backlog, const Strided& target, const Strided& source) {
  spread(backlog, kWhole, target.axes, target, true, {source});
}

void runLoop(Backlog& backlog, const services::UfuncLoop& loop, const Axes& shape, const Strided& a,
             const Strided& b, const Strided& output) {
  forEachRow(shape, std::array{&a, &b, &output}, [&](int64_t count, const auto& starts, const auto& steps) {
    backlog.run({.count = count,
                 .starts = {nullptr, starts[0], starts[1], nullptr, starts[2]},
                 .steps = {0, steps[0], steps[1], 0, steps[2]},
                 .loop = &loop});
  });
}

} // namespace hasten::driver::gradients
