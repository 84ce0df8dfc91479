#include "runtime/cpython/worker.h"

#include "runtime/core/cycles.h"
#include "runtime/cpython/gil.h"
#include "runtime/cpython/program.h"

#include <atomic>
#include <new>
#include <pthread.h>

namespace hasten::runtime {
namespace {

void* zeroed(size_t size) {
  void* block;
  while (!(block = calloc(1, size))) spendLastResort();
  return block;
}

Spare** makeSpareTable() {
  return static_cast<Spare**>(zeroed((PyTuple_GET_SIZE(program.sites) + 1) * sizeof(void*)));
}

int64_t measureOwnBytes() {
  releaseReturned();
  hasten_collect_cycles();
  return pool::liveBytes() + cycles::structBytes;
}

HastenList* valueIn(PyObject* wrapper) {
  return static_cast<HastenList*>(PyCapsule_GetPointer(wrapper, nullptr));
}

} // namespace

#if HASTEN_FREE_THREADED

HASTEN_PER_THREAD Worker* ownWorker;

namespace {

struct Returned {
  Returned* next;
  HastenList* value;
};

/// A worker, and what it takes to pass it on. It is never freed.
struct Seat : Worker {
  Seat* next = nullptr;
  std::atomic<bool> taken = true;
  std::atomic<Returned*> returned = nullptr;
  pool::Reserve pool{};
  cycles::Reserve cycles{};

  bool tryTake() { return !taken.load(std::memory_order_relaxed) && !taken.exchange(true); }
  void exchangeMemory() {
    pool::exchange(pool);
    cycles::exchange(cycles);
  }
};

std::atomic<Seat*> seats;
pthread_key_t endOfThread;
bool noticesEnds;

template <typename Node>
void push(std::atomic<Node*>& list, Node* node) {
  node->next = list.load();
  while (!list.compare_exchange_weak(node->next, node)) {
  }
}

void leave(void* own) {
  auto* seat = static_cast<Seat*>(own);
  ownWorker = nullptr;
  seat->exchangeMemory();
  seat->taken = false;
}

/// Does the work of a thread that has ended. Meanwhile the seat holds this thread's own memory.
template <typename Work>
void workInPlaceOf(Seat* seat, Work work) {
  Worker* own = std::exchange(ownWorker, seat);
  seat->exchangeMemory();
  work();
  leave(seat);
  ownWorker = own;
}

void freeWrapper(PyObject* wrapper) {
  auto* seat = static_cast<Seat*>(PyCapsule_GetContext(wrapper));
  if (seat == ownWorker) return hasten_release_native(valueIn(wrapper));
  push(seat->returned, new (zeroed(sizeof(Returned))) Returned{.value = valueIn(wrapper)});
  if (seat->tryTake()) workInPlaceOf(seat, releaseReturned);
}

} // namespace

void findWorker() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { noticesEnds = pthread_key_create(&endOfThread, leave) == 0; });
  Seat* seat = seats;
  while (seat && !seat->tryTake()) seat = seat->next;
  if (!seat) {
    seat = new (zeroed(sizeof(Seat))) Seat{{.spares = makeSpareTable()}};
    push(seats, seat);
  }
  seat->exchangeMemory();
  ownWorker = seat;
  if (noticesEnds) pthread_setspecific(endOfThread, seat);
}

Counts totalCounts() {
  Counts total{};
  for (const Seat* seat = seats; seat; seat = seat->next) {
    total.nativeEntries += observe(seat->counts.nativeEntries);
    total.pythonFallbacks += observe(seat->counts.pythonFallbacks);
    total.guardExits += observe(seat->counts.guardExits);
  }
  return total;
}

int64_t measureLiveBytes() {
  int64_t total = ownWorker ? measureOwnBytes() : 0;
  for (Seat* seat = seats; seat; seat = seat->next)
    if (seat->tryTake()) workInPlaceOf(seat, [&] { total += measureOwnBytes(); });
  return total;
}

PyObject* wrapNative(HastenList* value) {
  PyObject* wrapper = PyCapsule_New(value, nullptr, freeWrapper);
  if (wrapper) PyCapsule_SetContext(wrapper, static_cast<Seat*>(ownWorker));
  return wrapper;
}

void releaseReturned() {
  std::atomic<Returned*>& returned = static_cast<Seat*>(ownWorker)->returned;
  while (returned.load(std::memory_order_relaxed))
    for (Returned* node = returned.exchange(nullptr); node; free(std::exchange(node, node->next)))
      hasten_release_native(node->value);
}

#else

Worker onlyWorker;

void findWorker() { onlyWorker.spares = makeSpareTable(); }

Counts totalCounts() { return onlyWorker.counts; }

int64_t measureLiveBytes() { return measureOwnBytes(); }

PyObject* wrapNative(HastenList* value) {
  return PyCapsule_New(value, nullptr, [](PyObject* wrapper) {
    // The thread that made the value may be counting its references.
    recallAbsentThreads();
    hasten_release_native(valueIn(wrapper));
  });
}

#endif

} // namespace hasten::runtime
