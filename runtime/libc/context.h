#pragma once

#include <cstddef>
#include <ucontext.h>

namespace hasten::runtime {

/// The first fields of a ucontext_t are the same on each processor, but its size is not.
union Context {
  ucontext_t state;
  alignas(16) char room[8192];

  /// `start` must not return.
  void prepare(void* stack, size_t size, void (*start)()) {
    getcontext(&state);
    state.uc_link = nullptr;
    state.uc_stack = {.ss_sp = stack, .ss_size = size};
    makecontext(&state, start, 0);
  }
};

} // namespace hasten::runtime
