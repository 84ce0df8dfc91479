#include "runtime/cpython/gil.h"

#include "runtime/parallel/helpers.h"
#include "runtime/parallel/waiting.h"
#include "runtime/team_limits.h"

#include <csignal>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace hasten::team {
namespace {

struct Offer {
  void (*help)(void*, int);
  void* data;
  int count;
};

struct Pool {
  std::atomic<bool> isTaken, isOpen, isQuitting;
  /// Changes with each offer. The sleepers wait on it.
  std::atomic<uint32_t> generation;
  std::atomic<int> sleepers, inside, seatsTaken;
  Offer offer;
  int threadCount;
  pthread_t threads[kMostThreads];
};
constinit Pool pool{};
constinit thread_local bool hasTakenForFork;

void announce() {
  ++pool.generation;
  if (pool.sleepers > 0) syscall(SYS_futex, &pool.generation, FUTEX_WAKE_PRIVATE, kMostThreads);
}

void awaitChange(uint32_t seen) {
  for (Backoff backoff; backoff.isSpinning() && pool.generation == seen;) backoff.wait();
  ++pool.sleepers;
  while (pool.generation == seen) syscall(SYS_futex, &pool.generation, FUTEX_WAIT_PRIVATE, seen, nullptr);
  --pool.sleepers;
}

void* serve(void*) {
  for (;;) {
    const uint32_t seen = pool.generation;
    if (pool.isQuitting) return nullptr;
    ++pool.inside;
    if (pool.isOpen)
      if (const int seat = ++pool.seatsTaken; seat <= pool.offer.count)
        pool.offer.help(pool.offer.data, seat);
    --pool.inside;
    awaitChange(seen);
  }
}

/// A child could inherit a lock from a thread that it lacks, and Python warns of a fork that has other
/// threads.
void stopBeforeFork() {
  hasTakenForFork = !pool.isTaken.exchange(true);
  if (!hasTakenForFork) return;
  pool.isQuitting = true;
  announce();
  for (; pool.threadCount > 0; --pool.threadCount) pthread_join(pool.threads[pool.threadCount - 1], nullptr);
  pool.isQuitting = false;
}

void resumeAfterFork() {
  if (hasTakenForFork) pool.isTaken = false;
}

void startThreads(int count) {
  static bool noticesForks;
  noticesForks = noticesForks || runtime::onFork(stopBeforeFork, resumeAfterFork, [] { new (&pool) Pool{}; });
  pthread_attr_t attributes;
  if (!noticesForks || pthread_attr_init(&attributes) != 0) return;
  pthread_attr_setstacksize(&attributes, kHelperStack);
  // A signal has to interrupt what the program's own threads are waiting for.
  sigset_t all, before;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  while (pool.threadCount < count &&
         pthread_create(&pool.threads[pool.threadCount], &attributes, serve, nullptr) == 0)
    pthread_setname_np(pool.threads[pool.threadCount++], "hasten");
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
}

bool offerWork(void (*help)(void*, int), void* data, int count) {
  if (pool.isTaken.exchange(true)) return false;
  if (pool.threadCount < count) startThreads(count);
  pool.offer = {help, data, count};
  pool.seatsTaken = 0;
  pool.isOpen = true;
  announce();
  return true;
}

bool withdrawWork() {
  if (pool.isOpen) pool.isOpen = false;
  if (pool.inside > 0) return false;
  pool.isTaken = false;
  return true;
}

int countIn(const char* variable) {
  const char* text = getenv(variable);
  return text ? static_cast<int>(std::clamp<long>(strtol(text, nullptr, 10), 0, kMostThreads)) : 0;
}

int processorCount() {
  cpu_set_t processors;
  return sched_getaffinity(0, sizeof processors, &processors) == 0
             ? std::min(CPU_COUNT(&processors), kMostThreads)
             : 1;
}

} // namespace

const Helpers* findHelpers() {
  static constexpr Helpers kOwn{offerWork, withdrawWork};
  static constexpr char kName[] = "hasten.helpers.1";
  static const Helpers* found;
  if (found) return found;
  PyObject* shared = PyInterpreterState_GetDict(PyInterpreterState_Get());
  const runtime::Ref name(shared ? PyUnicode_FromString(kName) : nullptr);
  const runtime::Ref own(name ? PyCapsule_New(const_cast<Helpers*>(&kOwn), kName, nullptr) : nullptr);
  if (PyObject* first = own ? PyDict_SetDefault(shared, name, own) : nullptr)
    found = static_cast<const Helpers*>(PyCapsule_GetPointer(first, kName));
  if (!found) PyErr_Clear();
  return found;
}

int threadCount(int configured) {
  static int count;
  if (count == 0) count = countIn("HASTEN_THREADS");
  if (count == 0) count = configured;
  if (count == 0) count = countIn("OMP_NUM_THREADS");
  if (count == 0) count = processorCount();
  return count;
}

} // namespace hasten::team
