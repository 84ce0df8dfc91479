// The innermost loop of an operation on arrays.
#pragma once

#include "runtime/services.h"

#include <array>

namespace hasten::driver::gradients {

/// One operand's share of an adjoint `g`, given the operands `a` and `b` and the result `y`.
struct Slope {
  /// A kernel takes this many elements at a time.
  static constexpr int64_t kStrip = 16;
  /// Its elements are side by side. With a step of 0, one strip is repeated.
  struct Input {
    const double* start;
    int64_t step;
  };
  /// The target may be `g` itself, and overlaps nothing otherwise.
  using Kernel = void (*)(double* target, const std::array<Input, 4>& inputs, int64_t count);

  Kernel add = nullptr, assign = nullptr;
  bool readsA = false, readsB = false, readsY = false;
  /// The ufunc that makes `b` of `a`, if any.
  const char* helper = nullptr;
};

struct Row {
  static constexpr size_t kTarget = 4;

  int64_t count;
  /// Of `g`, `a`, `b`, `y` and the target. One that is not used is null.
  std::array<double*, kTarget + 1> starts;
  std::array<int64_t, kTarget + 1> steps;
  /// Null if the target is what the loop makes of `a` and `b`. Otherwise the loop is its helper.
  Slope::Kernel add, assign;
  const services::UfuncLoop* loop;
  bool assigns;
};

void runRow(const Row& row);

bool hasWideVectors();

/// Runs the work, which has to be inlined, with the widest vectors that are worth having.
template <class Work>
[[gnu::always_inline]] inline auto withWideVectors(Work work) {
#ifdef __x86_64__
  static const bool isWide = hasWideVectors();
  if (isWide) return [](Work same) __attribute__((target("avx2"))) { return same(); }(work);
#endif
  return work();
}

bool areFinite(const double* values, int64_t count);

} // namespace hasten::driver::gradients
