// Stands in for CUDA's header: see threads.h.
#pragma once

constexpr unsigned kLanes = 32;
#include "threads.h"

SHIM_RUNTIME(cuda)

inline double __dmul_rn(double a, double b) { return a * b; }
inline double __ddiv_rn(double a, double b) { return a / b; }
inline void __barrier_sync(unsigned) { shim::stopAt(shim::State::AtBlockBarrier); }
inline void __syncwarp() { shim::stopAt(shim::State::AtWarpBarrier); }
inline unsigned __ballot_sync(unsigned, int) { return shim::runningLanes(); }
template <class T>
T __shfl_sync(unsigned, T value, int lane) {
  return shim::shuffle(value, lane);
}
