#include "driver/gradients/rows.h"

#include "driver/host.h"

#include <algorithm>

namespace hasten::driver::gradients {
namespace {

/// In elements. A few of these fit the first-level cache.
constexpr int64_t kBlock = 1024;

/// Copies the elements to `spare` if they are not side by side.
Slope::Input gather(const double* start, int64_t step, int64_t count, double* spare) {
  if (step == 1 || !start) return {start, step};
  if (step == 0) return std::fill_n(spare, Slope::kStrip, *start), Slope::Input{spare, 0};
  for (int64_t i = 0; i < count; ++i) spare[i] = start[i * step];
  return {spare, 1};
}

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

/// Each array is given as its start and its step. A loop with one input ignores `b`.
void callLoop(const services::UfuncLoop& loop, intptr_t count, Slope::Input a, Slope::Input b,
              Slope::Input output) {
  if (loop.inputCount == 1) b = output;
  const double* starts[] = {a.start, b.start, output.start};
  const intptr_t size = sizeof(double);
  const intptr_t bytes[] = {a.step * size, b.step * size, output.step * size};
  loop.function(reinterpret_cast<char**>(const_cast<double**>(starts)), &count, bytes, loop.data);
}

} // namespace

void runRow(const Row& row) {
  int64_t begin = 0;
  const auto at = [&](size_t k) { return row.starts[k] + (begin * row.steps[k]); };
  const int64_t step = row.steps[Row::kTarget];
  if (!row.add && row.count > 0)
    return callLoop(*row.loop, row.count, {at(1), row.steps[1]}, {at(2), row.steps[2]},
                    {at(Row::kTarget), step});
  // One for each array. They do not start at the same place in a page, which would slow the loads.
  alignas(64) double spare[Row::kTarget + 1][kBlock + Slope::kStrip];
  for (; begin < row.count; begin += kBlock) {
    const int64_t count = std::min(kBlock, row.count - begin);
    std::array<Slope::Input, 4> inputs;
    for (size_t k = 0; k < inputs.size(); ++k) inputs[k] = gather(at(k), row.steps[k], count, spare[k]);
    if (row.loop)
      callLoop(*row.loop, count, {inputs[1].start, inputs[1].step}, {}, inputs[2] = {spare[2], 1});
    if (step == 1) {
      (row.assigns ? row.assign : row.add)(at(Row::kTarget), inputs, count);
      continue;
    }
    row.assign(spare[Row::kTarget], inputs, count);
    scatter(at(Row::kTarget), step, spare[Row::kTarget], count, row.assigns);
  }
}

bool hasWideVectors() {
  static const bool has = std::ranges::count(processorFeatures(), "avx2") > 0;
  return has;
}

bool areFinite(const double* values, int64_t count) {
  return withWideVectors([=]() __attribute__((always_inline)) {
    double total = 0;
#pragma clang loop vectorize(enable) interleave_count(4)
    for (int64_t i = 0; i < count; ++i) total += values[i] * 0;
    return total == 0;
  });
}

} // namespace hasten::driver::gradients
