// Stands in for HIP's header: see threads.h.
#pragma once

constexpr unsigned kLanes = 64;
#include "../threads.h"

SHIM_RUNTIME(hip)

constexpr int warpSize = kLanes;
inline void __syncthreads() { shim::stopAt(shim::State::AtBlockBarrier); }
#define __builtin_amdgcn_wave_barrier() shim::stopAt(shim::State::AtWarpBarrier)
inline uint64_t __ballot(int) { return shim::runningLanes(); }
template <class T>
T __shfl(T value, int lane) {
  return shim::shuffle(value, lane);
}
