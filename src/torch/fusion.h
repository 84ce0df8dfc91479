// Computes a tree of elementwise operations in one pass over memory, a block at a time.
//
// It takes only operations that IEEE 754 rounds in one way, in the order in which they were written, so the
// bits are ATen's. Which NaN an operation gives is not fixed so. Every operation here passes a NaN on, so a
// result without one has met none, and any other is left to ATen.
#pragma once

#include "torch/value.h"

namespace hasten::torch {

/// Whether this thread rounds to nearest and keeps subnormal numbers.
bool isArithmeticStandard();

struct FusionPlan {
  /// Nothing, if the operation cannot be fused.
  std::optional<Value::Deferred> deferred;
  /// It could be, once this operand has been computed.
  const Value* computeFirst = nullptr;
};
FusionPlan planFusion(Elementwise operation, Arguments arguments);

enum class FusionOutcome : uint8_t { Done, NoGain, MetNan };
FusionOutcome computeFused(Value& value);

} // namespace hasten::torch
