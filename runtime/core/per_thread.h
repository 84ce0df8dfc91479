// What takes the place of the GIL where CPython has none.
//
// A native value never leaves the thread that made it: whatever an entry can reach when it starts is a Python
// object, since its bytecode could run instead. So each thread has its own allocator and collector, native
// counts need no atomics, and native code takes no lock of its own.
#pragma once

#ifndef HASTEN_FREE_THREADED
#define HASTEN_FREE_THREADED 0
#endif

/// Marks a variable that the GIL guards, and of which each thread has its own without one.
#if HASTEN_FREE_THREADED
#define HASTEN_PER_THREAD __thread
#else
#define HASTEN_PER_THREAD
#endif

namespace hasten::runtime {

constexpr bool kFreeThreaded = HASTEN_FREE_THREADED;

// For a word that any thread may fill in on first use. It does no harm if two of them do.

template <typename T>
T observe(const T& shared) {
  if constexpr (kFreeThreaded) return __atomic_load_n(&shared, __ATOMIC_ACQUIRE);
  return shared;
}

template <typename T>
T publish(T& shared, T value) {
  if constexpr (kFreeThreaded)
    __atomic_store_n(&shared, value, __ATOMIC_RELEASE);
  else
    shared = value;
  return value;
}

} // namespace hasten::runtime
