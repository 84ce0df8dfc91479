#include "driver/gradients/walk.h"

#include "driver/gradients/operations.h"
#include "driver/gradients/slopes.h"

#include <algorithm>

namespace hasten::driver::gradients {
namespace {

/// In elements. A few of these fit the first-level cache.
constexpr int64_t kBlock = 512;
/// A shorter row costs more in overhead than a long stride does.
constexpr int64_t kShortRow = 8;

/// Calls `row` with a count, and with where each array starts and its step.
template <size_t N, class Row>
void forEachRow(const Axes& shape, const std::array<const Strided*, N>& arrays, Row row) {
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

/// Gives elements side by side, as a copy where they are not.
class Gatherer {
public:
  const double* gather(const double* start, int64_t step, int64_t count) {
    if (step == 1 || !start) return start;
    if (step != 0)
      for (int64_t i = 0; i < count; ++i) copy_[i] = start[i * step];
    else if (start != repeated_ || count > repeats_)
      std::fill_n(copy_, repeats_ = count, *(repeated_ = start));
    return copy_;
  }

private:
  alignas(64) double copy_[kBlock];
  const double* repeated_ = nullptr;
  int64_t repeats_ = 0;
};

double sumOfBlock(const double* values, int64_t count) {
  double total = 0;
#pragma clang loop vectorize(enable) interleave_count(4)
  for (int64_t i = 0; i < count; ++i) total += values[i];
  return total;
}

void scatter(double* target, int64_t step, const double* shares, int64_t count, bool assigns) {
  if (step == 0 && !assigns) return void(*target += sumOfBlock(shares, count));
  for (int64_t i = 0; i < count; ++i) target[i * step] = assigns ? shares[i] : target[i * step] + shares[i];
}

} // namespace

void spread(const Slope& slope, const Axes& shape, const Strided& target, bool assigns,
            const std::array<Strided, 4>& inputs) {
  static constexpr Strided kUnread;
  const auto input = [&](size_t index, bool isRead) { return isRead ? &inputs[index] : &kUnread; };
  const services::UfuncLoop* helper = slope.helper ? &operationNamed(slope.helper).loop : nullptr;
  if (helper && !helper->function) throw GiveUp();
  Gatherer gatherers[4];
  alignas(64) double shares[kBlock];
  alignas(64) double helped[kBlock];
  const std::array arrays{inputs.data(), input(1, slope.readsA), input(2, slope.readsB),
                          input(3, slope.readsY), &target};
  forEachRow(shape, arrays, [&](int64_t length, const auto& starts, const auto& steps) {
    for (int64_t done = 0; done < length; done += kBlock) {
      const int64_t count = std::min(kBlock, length - done);
      const double* in[4];
      for (size_t k = 0; k < 4; ++k)
        in[k] = gatherers[k].gather(starts[k] + (done * steps[k]), steps[k], count);
      if (helper) {
        const Axes row{{{count}, {1}}, 1};
        runLoop(*helper, row, {const_cast<double*>(in[1]), row}, {}, {helped, row});
        in[2] = helped;
      }
      double* place = starts[4] + (done * steps[4]);
      const bool isDirect = steps[4] == 1;
      (isDirect && !assigns ? slope.add : slope.assign)(isDirect ? place : shares, in[0], in[1], in[2], in[3],
                                                        count);
      if (!isDirect) scatter(place, steps[4], shares, count, assigns);
    }
  });
}

void copyFloats(const Strided& target, const Strided& source) {
  spread(kWhole, target.axes, target, true, {source});
}

void runLoop(const services::UfuncLoop& loop, const Axes& shape, const Strided& a, const Strided& b,
             const Strided& output) {
  const std::array arrays{&a, loop.inputCount == 1 ? &output : &b, &output};
  forEachRow(shape, arrays, [&](intptr_t count, std::array<double*, 3> starts, const auto& steps) {
    const intptr_t size = sizeof(double);
    const intptr_t bytes[] = {steps[0] * size, steps[1] * size, steps[2] * size};
    if (count > 0) loop.function(reinterpret_cast<char**>(starts.data()), &count, bytes, loop.data);
  });
}

bool areFinite(const double* values, int64_t count) {
  double total = 0;
#pragma clang loop vectorize(enable) interleave_count(4)
  for (int64_t i = 0; i < count; ++i) total += values[i] * 0;
  return total == 0;
}

} // namespace hasten::driver::gradients
