// Reverse-mode differentiation of specialized IR.
//
// Each function that computes with a varied float becomes a forward sweep, which also writes to a tape what
// the derivatives depend on, and gets a backward sweep, which reads that back and carries adjoints in SSA.
// The tape is a stack of words, and its position is one more parameter and result of both.
//
// No exception is handled or worded: on any, the caller runs the function as Python instead.
#pragma once

#include "ir/ir.h"

namespace hasten::autodiff {

/// Thrown for an operation on a varied float that has no derivative, or one that has an effect.
struct Obstacle {
  ir::FunctionId function;
  std::string cause;
};

/// `entry` is the body of a program in the dialect of prelude/grad. Leaves a library whose one export
/// runtime/gradients.h describes.
void differentiate(ir::Module& module, ir::FunctionId entry);

} // namespace hasten::autodiff
