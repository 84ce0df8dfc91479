// The operations that a region may have: how Python spells each, and which operator of ATen it comes to.
#pragma once

#include "torch/parameters.h"

namespace hasten::torch {

struct Signature {
  /// The end of the operator's mangled name.
  std::string_view mangled;
  Invoker invoker = nullptr;
};

struct Operation {
  /// Separated by spaces: `torch.relu`, `F.relu`, the method `.relu`, the attribute `@T`, or `relu` for both
  /// `torch.relu` and `.relu`. A function of Python is followed by what it calls, which may be patched too:
  /// `F.relu>torch.relu`.
  std::string_view spellings;
  /// Separated by spaces, as in a `def`: `dim|axis` has two names, `size...` takes the remaining positional
  /// arguments, and `inplace==False` must have that value and is not passed on.
  std::string_view parameters;
  /// The operator in `at::_ops`. If it is empty, the Python object is called: it only reads.
  std::string_view aten;
  Signature signature;
  Elementwise elementwise = Elementwise::None;
  /// That of its `redispatch`, if autograd can record a fused result of it.
  Signature recording;
};

/// Overloads are tried in this order.
std::span<const Operation> allOperations();

} // namespace hasten::torch
