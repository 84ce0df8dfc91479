// What a thread needs in order to run native code. The GIL lets all threads share one worker. Without it each
// has its own, which passes to a later thread when it ends, with the memory that it has gathered.
#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

struct Counts {
  int64_t nativeEntries;
  int64_t pythonFallbacks;
  int64_t guardExits;
};

struct Worker {
  Counts counts;
  /// For each site, a list of the frames that stand for it and are not in use.
  struct Spare** spares;
};

#if HASTEN_FREE_THREADED
extern HASTEN_PER_THREAD Worker* ownWorker;
/// The thread has to have joined.
inline Worker& worker() { return *ownWorker; }
#else
extern Worker onlyWorker;
inline Worker& worker() { return onlyWorker; }
#endif

/// Gives the thread a worker, unless it has one.
void findWorker();
inline void joinWorkers() {
#if HASTEN_FREE_THREADED
  if (!ownWorker) [[unlikely]]
#else
  if (!onlyWorker.spares) [[unlikely]]
#endif
    findWorker();
}

/// Other threads read it only for totalCounts.
inline void count(int64_t& counter, int64_t step = 1) { publish(counter, counter + step); }
Counts totalCounts();

/// Collects cycles, and gives the size of the native values that remain. Without the GIL, it leaves out those
/// of other threads that are still running.
int64_t measureLiveBytes();

/// An object that takes over a reference to a native value, and that any thread may free. Null on an error.
PyObject* wrapNative(HastenList* value);

/// Releases this thread's native values whose wrappers other threads have freed. It may run finalizers.
#if HASTEN_FREE_THREADED
void releaseReturned();
#else
inline void releaseReturned() {}
#endif

} // namespace hasten::runtime
