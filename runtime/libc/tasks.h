// What the scheduler of `hasten.aio` and its sockets know of each other.
#pragma once

#include "runtime/coroutines.h"

#include <utility>

namespace hasten::runtime {

struct Task;

/// Tasks that wait for one thing, in order.
struct Waiters {
  Task *first, *last;
};

/// Suspends the running task until `wake`.
int32_t waitAmong(Waiters& waiters);
/// They go on after the tasks that are ready. With `isLate`, they then go to the back once more.
void wake(Waiters& waiters, bool isLate);

/// Wakes those whose sockets are ready. It waits that long for one, or for ever if that is negative.
void pollSockets(int milliseconds);

} // namespace hasten::runtime
