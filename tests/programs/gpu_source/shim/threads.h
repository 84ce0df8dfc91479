// Enough of CUDA's device side for a host compiler to run what `emit cuda` and `emit hip` write. Each thread
// of a block is a fiber, which runs until it waits or ends. The file that includes this defines kLanes.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <ucontext.h>
#include <vector>

#define __global__ static
#define __device__
#define __forceinline__ inline
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))

struct dim3 {
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned x, y, z;
};

static dim3 threadIdx, blockIdx, blockDim, gridDim;

/// A test runs the threads in both orders, which shows a missing barrier.
extern "C" {
bool shim_runs_backwards = false;
}

namespace shim {

enum class State { Ready, AtBlockBarrier, AtWarpBarrier, Ended };

struct Thread {
  ucontext_t context;
  State state;
  uint64_t posted;
};

constexpr size_t kStackBytes = 64 << 10;
static std::vector<Thread> threads;
static unsigned current;
static ucontext_t scheduler;
static std::function<void()> kernel;

inline void stopAt(State state) {
  threads[current].state = state;
  swapcontext(&threads[current].context, &scheduler);
}

/// Lets them go on if all that have not ended are at the barrier.
inline bool release(size_t first, size_t count, State barrier) {
  const size_t end = std::min(first + count, threads.size());
  bool isAwaited = false;
  for (size_t i = first; i < end; ++i) {
    if (threads[i].state != barrier && threads[i].state != State::Ended) return false;
    isAwaited |= threads[i].state == barrier;
  }
  for (size_t i = first; i < end; ++i)
    if (threads[i].state == barrier) threads[i].state = State::Ready;
  return isAwaited;
}

inline dim3 placeIn(dim3 sizes, uint64_t number) {
  return dim3(number % sizes.x, number / sizes.x % sizes.y, number / sizes.x / sizes.y);
}

inline void runBlock(char* stacks) {
  for (size_t i = 0; i < threads.size(); ++i) {
    ucontext_t& context = threads[i].context;
    getcontext(&context);
    context.uc_stack = {stacks + i * kStackBytes, 0, kStackBytes};
    makecontext(&context, [] { kernel(), stopAt(State::Ended); }, 0);
    threads[i].state = State::Ready;
  }
  for (bool goesOn = true; goesOn;) {
    for (size_t i = 0; i < threads.size(); ++i) {
      current = shim_runs_backwards ? threads.size() - 1 - i : i;
      threadIdx = placeIn(blockDim, current);
      if (threads[current].state == State::Ready) swapcontext(&scheduler, &threads[current].context);
    }
    goesOn = release(0, threads.size(), State::AtBlockBarrier);
    for (size_t first = 0; first < threads.size(); first += kLanes)
      goesOn |= release(first, kLanes, State::AtWarpBarrier);
  }
  for (const Thread& thread : threads)
    if (thread.state != State::Ended) abort();
}

/// Stands for `function<<<grid, block>>>`.
template <class Function>
auto launch(Function function, dim3 grid, dim3 block) {
  return [=](auto... arguments) {
    gridDim = grid, blockDim = block;
    kernel = [=] { function(arguments...); };
    threads.resize(block.x * block.y * block.z);
    const std::unique_ptr<char[]> stacks(new char[threads.size() * kStackBytes]);
    for (uint64_t number = 0; number < uint64_t{grid.x} * grid.y * grid.z; ++number)
      blockIdx = placeIn(grid, number), runBlock(stacks.get());
  };
}

inline uint64_t runningLanes() {
  stopAt(State::AtWarpBarrier);
  uint64_t lanes = 0;
  for (size_t lane = 0, i = current / kLanes * kLanes; lane < kLanes && i < threads.size(); ++lane, ++i)
    lanes |= uint64_t{threads[i].state != State::Ended} << lane;
  stopAt(State::AtWarpBarrier);
  return lanes;
}

template <class T>
T shuffle(T value, int lane) {
  memcpy(&threads[current].posted, &value, sizeof value);
  stopAt(State::AtWarpBarrier);
  const Thread& source = threads.at(current / kLanes * kLanes + lane);
  if (source.state == State::Ended) abort();
  memcpy(&value, &source.posted, sizeof value);
  stopAt(State::AtWarpBarrier);
  return value;
}

template <class To, class From>
To bitsAs(From value) {
  To result;
  memcpy(&result, &value, sizeof result);
  return result;
}

} // namespace shim

inline void __threadfence() {}
inline void __threadfence_block() {}
inline long long __mul64hi(long long a, long long b) { return static_cast<__int128>(a) * b >> 64; }
inline long long __double_as_longlong(double x) { return shim::bitsAs<long long>(x); }
inline double __longlong_as_double(long long bits) { return shim::bitsAs<double>(bits); }
inline int __float_as_int(float x) { return shim::bitsAs<int>(x); }
inline float __int_as_float(int bits) { return shim::bitsAs<float>(bits); }

#define SHIM_ATOMIC(name, T, changed)                                                                        \
  inline T name(T* item, T value) {                                                                          \
    const T old = *item;                                                                                     \
    *item = (changed);                                                                                       \
    return old;                                                                                              \
  }
#define SHIM_ATOMICS(T)                                                                                      \
  SHIM_ATOMIC(atomicAdd, T, old + static_cast<unsigned long long>(value))                                    \
  SHIM_ATOMIC(atomicExch, T, value)                                                                          \
  SHIM_ATOMIC(atomicMax, T, value > old ? value : old)                                                       \
  SHIM_ATOMIC(atomicAnd, T, old& value)                                                                      \
  SHIM_ATOMIC(atomicOr, T, old | value)                                                                      \
  SHIM_ATOMIC(atomicXor, T, old ^ value) inline T atomicCAS(T* item, T expected, T value) {                  \
    const T old = *item;                                                                                     \
    *item = old == expected ? value : old;                                                                   \
    return old;                                                                                              \
  }
SHIM_ATOMICS(int)
SHIM_ATOMICS(unsigned)
SHIM_ATOMICS(unsigned long long)
SHIM_ATOMIC(atomicAdd, float, old + value)
SHIM_ATOMIC(atomicAdd, double, old + value)

/// The device's memory is the host's.
#define SHIM_RUNTIME(prefix)                                                                                 \
  enum prefix##Error_t{prefix##Success, prefix##ErrorInvalidConfiguration = 9, prefix##ErrorAssert = 710};   \
  enum prefix##MemcpyKind{prefix##MemcpyDeviceToHost};                                                       \
  inline prefix##Error_t prefix##Malloc(void** memory, size_t size) {                                        \
    return *memory = malloc(size), prefix##Success;                                                          \
  }                                                                                                          \
  inline prefix##Error_t prefix##Free(void* memory) { return free(memory), prefix##Success; }                \
  inline prefix##Error_t prefix##Memset(void* to, int byte, size_t size) {                                   \
    return memset(to, byte, size), prefix##Success;                                                          \
  }                                                                                                          \
  inline prefix##Error_t prefix##Memcpy(void* to, const void* from, size_t size, prefix##MemcpyKind) {       \
    return memcpy(to, from, size), prefix##Success;                                                          \
  }                                                                                                          \
  inline prefix##Error_t prefix##GetLastError() { return prefix##Success; }                                  \
  inline prefix##Error_t prefix##DeviceSynchronize() { return prefix##Success; }
