// The scheduler of `hasten.aio`. Each task has a stack. They take their turns in the order that asyncio gives
// them, where a timer or a socket first completes a future, which then wakes its task.
#include "runtime/libc/tasks.h"

#include "runtime/libc/context.h"
#include "runtime/libc/errors.h"
#include "runtime/libc/program.h"
#include "runtime/standalone.h"

#include <algorithm>
#include <ctime>
#include <sys/mman.h>

namespace hasten::runtime {

/// It lives at the top of its stack.
struct Task {
  Context context;
  char* stack;
  /// The list that it is in, if any, and its place there.
  Waiters* list;
  Task* next;
  /// Among all that have not ended.
  Task *older, *newer;
  Waiters joiners;
  PyObject* handled;
  bool isLate, isJoining, isCancelled, wasCancelled, hasEnded;
};

} // namespace hasten::runtime

using namespace hasten::runtime;

namespace {

struct Timer {
  int64_t due, number;
  Task* task;
  bool operator<(const Timer& other) const {
    return due != other.due ? due > other.due : number > other.number;
  }
};

/// An array that only grows.
template <class T>
struct Pile {
  T* items;
  size_t count, capacity;

  bool add(T item) {
    if (count == capacity) {
      void* larger = realloc(static_cast<void*>(items), (2 * capacity + 8) * sizeof(T));
      if (!larger) return false;
      items = static_cast<T*>(larger), capacity = 2 * capacity + 8;
    }
    return items[count++] = item, true;
  }
  T* begin() const { return items; }
  T* end() const { return items + count; }
};

Task *runningTask, *firstTask, *oldestTask, *newestTask, *freeTasks;
/// Where the running task goes when it stops: the scheduler, or the task that is starting it.
Context* resumer;
bool isNewTask, isScheduling;
Waiters readyTasks;
/// A heap.
Pile<Timer> timers;
int64_t timerCount;
Pile<PyObject*> failures;
/// A SystemExit or KeyboardInterrupt, which ends every task.
PyObject* interruption;

size_t taskStackSize() { return hasten_program.entries[0].deepStack ? size_t{256} << 20 : kStackReserve; }

void append(Waiters& list, Task* task) {
  task->list = &list, task->next = nullptr;
  (list.first ? list.last->next : list.first) = task;
  list.last = task;
}

Task* takeFirst(Waiters& list) {
  Task* task = list.first;
  if (task) list.first = task->next, task->list = nullptr;
  return task;
}

void switchTo(Task* task) {
  Context here;
  Context* outer = std::exchange(resumer, &here);
  Task* caller = std::exchange(runningTask, task);
  PyObject* handled = exchangeHandled(task->handled);
  const char* floor = exchangeStackFloor(task->stack + kStackReserve);
  swapcontext(&here.state, &task->context.state);
  exchangeStackFloor(floor);
  task->handled = exchangeHandled(handled);
  runningTask = caller, resumer = outer;
  if (!task->hasEnded) return;
  (task->older ? task->older->newer : oldestTask) = task->newer;
  (task->newer ? task->newer->older : newestTask) = task->older;
  wake(task->joiners, false);
  if (task == firstTask) firstTask = nullptr;
  task->next = std::exchange(freeTasks, task);
}

int32_t suspendTask() {
  Task* task = runningTask;
  swapcontext(&task->context.state, &resumer->state);
  return std::exchange(task->isCancelled, false) ? (raise(Error::GeneratorExit, "%s", ""), -1) : 0;
}

void runTask() {
  void* result;
  hasten_program.entries[0].run(onlyThread(), 0, &result);
  runningTask->hasEnded = true;
  suspendTask();
}

void wakeSleepers() {
  const int64_t now = timers.count > 0 ? hasten_read_clock(CLOCK_MONOTONIC) : 0;
  for (; timers.count > 0 && timers.items[0].due <= now; --timers.count) {
    timers.items[0].task->isLate = true;
    append(readyTasks, timers.items[0].task);
    std::pop_heap(timers.begin(), timers.end());
  }
}

void showFailures(bool evenIfHeld) {
  const auto isShown = [&](PyObject* exception) {
    if (!evenIfHeld && exception->ob_refcnt > 1) return false;
    fputs("Task exception was never retrieved\n", stderr);
    return printLastLine(exception), hasten_release_object(exception), true;
  };
  failures.count = std::remove_if(failures.begin(), failures.end(), isShown) - failures.begin();
}

void runRound() {
  constexpr int64_t kMillisecond = 1'000'000, kDay = 86'400'000;
  int64_t wait = readyTasks.first ? 0 : -1;
  if (wait != 0 && timers.count > 0)
    wait = std::clamp<int64_t>((timers.items[0].due - hasten_read_clock(CLOCK_MONOTONIC) + kMillisecond - 1) /
                                   kMillisecond,
                               0, kDay);
  pollSockets(int(wait));
  wakeSleepers();
  const Task* last = readyTasks.first ? readyTasks.last : nullptr;
  for (bool isOver = !last; !isOver && !interruption;) {
    Task* task = takeFirst(readyTasks);
    isOver = task == last;
    std::exchange(task->isLate, false) ? append(readyTasks, task) : switchTo(task);
  }
  showFailures(false);
}

// One that waits for another task learns of it from that one.
void cancelTasks() {
  const auto goesOnWaiting = [](const Task* task) { return task->isJoining && task->list != &readyTasks; };
  timers.count = 0;
  for (Task* task = oldestTask; task; task = task->newer)
    if (task->list && !goesOnWaiting(task)) *task->list = {};
  for (Task* task = oldestTask; task; task = task->newer) {
    task->wasCancelled = true;
    if (goesOnWaiting(task)) continue;
    task->isCancelled = true, task->isLate = false;
    append(readyTasks, task);
  }
}

} // namespace

int32_t hasten::runtime::waitAmong(Waiters& waiters) { return append(waiters, runningTask), suspendTask(); }

void hasten::runtime::wake(Waiters& waiters, bool isLate) {
  while (Task* task = takeFirst(waiters)) task->isLate = isLate, append(readyTasks, task);
}

int64_t hasten_start_task(bool isFirst) {
  if (isFirst == isScheduling)
    return raise(Error::RuntimeError, "%s",
                 isFirst ? "asyncio.run() cannot be called from a running event loop"
                         : "no running event loop"),
           -1;
  const size_t size = taskStackSize();
  Task* task = freeTasks;
  char* stack =
      task ? task->stack
           : static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0));
  if (stack == MAP_FAILED) return raiseNoMemory(), -1;
  if (task) freeTasks = task->next;
  task = reinterpret_cast<Task*>(stack + size) - 1;
  task->stack = stack, task->list = nullptr, task->joiners = {}, task->handled = nullptr;
  task->isLate = task->isJoining = task->isCancelled = task->wasCancelled = task->hasEnded = false;
  task->newer = nullptr, task->older = std::exchange(newestTask, task);
  (task->older ? task->older->newer : oldestTask) = task;
  task->context.prepare(stack, size - sizeof(Task), runTask);
  if (isFirst) firstTask = task;
  isNewTask = true;
  switchTo(task);
  return reinterpret_cast<int64_t>(task);
}

bool hasten_is_new_task() { return std::exchange(isNewTask, false); }

int32_t hasten_wait_for_turn() { return waitAmong(readyTasks); }

int32_t hasten_wait_for_time(double seconds) {
  constexpr double kLongest = 4e9;
  const auto delay = static_cast<int64_t>((seconds < kLongest ? seconds : kLongest) * 1e9);
  if (!timers.add({hasten_read_clock(CLOCK_MONOTONIC) + delay, ++timerCount, runningTask}))
    return raiseNoMemory(), -1;
  std::push_heap(timers.begin(), timers.end());
  return suspendTask();
}

int32_t hasten_wait_for_task(int64_t task) {
  if (reinterpret_cast<Task*>(task) == runningTask)
    return raise(Error::RuntimeError, "%s", "Task cannot await on itself"), -1;
  runningTask->isJoining = true;
  const int32_t status = waitAmong(reinterpret_cast<Task*>(task)->joiners);
  return runningTask->isJoining = false, status;
}

int32_t hasten_run_tasks() {
  isScheduling = true;
  while (firstTask && !interruption) runRound();
  // asyncio learns of the end in the next round.
  if (readyTasks.first && !interruption) runRound();
  const Ref cause(std::exchange(interruption, nullptr));
  // Those that start meanwhile are not waited for.
  while (oldestTask && !interruption) oldestTask->wasCancelled ? runRound() : cancelTasks();
  isScheduling = false;
  showFailures(true);
  const Ref later(std::exchange(interruption, nullptr));
  return later || cause ? hasten_op_reraise(later ? later.get() : cause.get()) : 0;
}

void hasten_note_failure(PyObject* exception) {
  if (isInstance(exception, Error::SystemExit) || isInstance(exception, Error::KeyboardInterrupt))
    interruption = newReference(exception);
  else if (runningTask != firstTask && !isInstance(exception, Error::GeneratorExit) &&
           failures.add(exception))
    newReference(exception);
}

void hasten_claim_failure(PyObject* exception) {
  if (PyObject** found = std::find(failures.begin(), failures.end(), exception); found != failures.end()) {
    *found = failures.items[--failures.count];
    hasten_release_object(exception);
  }
}
