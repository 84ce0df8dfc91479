// Has autograd record an operation whose result has been computed already.
//
// For a small tensor, ATen spends more on planning an elementwise loop than a fused loop takes in all.
// Autograd's own kernel builds the graph, and then asks the next dispatch key for the result. So the call
// carries a key that no tensor has, under which a kernel is registered that only hands the result over. No
// other call reaches it.
#pragma once

#include "torch/parameters.h"

namespace hasten::torch {

/// Registers that kernel, once, and gives `at::_ops::NAME::redispatch`; or null if either cannot be done.
/// `parameters` is the end of its mangled name, after the keys.
void* prepareRecording(std::string_view name, std::string_view parameters);

/// Moves `result` to a new tensor that has its history. Gives null if the arguments do not suit.
Tensor* record(Invoker invoker, void* redispatch, Arguments arguments, Tensor& result);

namespace parameter {

/// The first parameter of `redispatch`.
struct RecordingKeys {
  bool read(ArgumentReader&) { return true; }
  uint64_t get() const { return dispatchKeys().forRecording; }
};

} // namespace parameter
} // namespace hasten::torch
