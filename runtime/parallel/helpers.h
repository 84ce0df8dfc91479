// The process's pool of threads. Every artifact has this code, and all use the pool of the first that needs
// one.
#pragma once

#include <cstddef>

namespace hasten::team {

constexpr size_t kHelperStack = size_t{64} << 20;

/// Artifacts of different releases share it, so a change takes a new name for its capsule.
struct Helpers {
  /// Up to `count` threads will call `help(data, n)`, each with another n from 1 to `count`. False if another
  /// loop has the pool.
  bool (*offer)(void (*help)(void*, int), void* data, int count);
  /// No more threads start on the offer. True once all have returned, which frees the pool.
  bool (*withdraw)();
};

/// Needs the GIL. Null if there is no memory.
const Helpers* findHelpers();
/// HASTEN_THREADS, else `configured` unless it is 0, else OMP_NUM_THREADS, else the processors that the
/// process has.
int threadCount(int configured);

} // namespace hasten::team
