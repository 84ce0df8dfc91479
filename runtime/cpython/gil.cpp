#include "runtime/cpython/gil.h"

#include "runtime/core/host.h"
#include "runtime/cpython/trail.h"

#include <ctime>
#include <pthread.h>

/// What pthread_atfork calls. That itself is in a static library, which artifacts are not linked with.
extern "C" int __register_atfork(void (*)(), void (*)(), void (*)(), void*); // NOLINT(*-identifier-naming)

namespace hasten::runtime {

struct host::Absence {
  Absence* next;
  /// Null while the thread holds the GIL.
  HastenThread* thread;
  PyThreadState* python;
  int64_t start;
  bool isRecalled;
};

const volatile uint32_t kAlwaysWanted = ~0U;
bool releasesEagerly;
bool hasReleasedGil;
host::Absence* volatile host::absences;

namespace {

using host::Absence;

/// In nanoseconds. Handing the GIL to another processor and back takes a good part of this.
constexpr int64_t kWorthwhileAbsence = 50'000;

constinit thread_local Absence own{};
/// Guards the list of absences, which a thread leaves before it has the GIL.
pthread_mutex_t listLock = PTHREAD_MUTEX_INITIALIZER;
bool isStopped;

struct ListGuard {
  ListGuard() { pthread_mutex_lock(&listLock); }
  ListGuard(const ListGuard&) = delete;
  ~ListGuard() { pthread_mutex_unlock(&listLock); }
};

int64_t now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// Only the thread that forked exists in the child.
void forgetOtherThreads() {
  host::absences = nullptr;
  pthread_mutex_init(&listLock, nullptr);
}

/// False if the thread has to keep the GIL.
bool release(HastenThread* thread) {
  PyThreadState* python = PyThreadState_Get();
  const auto* watched = static_cast<const uint32_t*>(interruptWordWithoutGil(python));
  thread->watched = thread->interrupt;
  if (!watched || isStopped) return false;
  static bool noticesForks;
  if (!noticesForks && __register_atfork(nullptr, nullptr, forgetOtherThreads, nullptr) != 0) return false;
  noticesForks = true;

  settleTrail();
  // A finalizer may have let another thread start to exit.
  if (isStopped) return false;
  hasReleasedGil = true;
  thread->watched = watched;
  {
    const ListGuard guard;
    own = {.next = host::absences, .thread = thread, .python = python, .start = now()};
    host::absences = &own;
  }
  forgetGilRequest(PyEval_SaveThread());
  return true;
}

bool hasAnyLeftSince(int64_t time) {
  const ListGuard guard;
  return host::absences && host::absences->start > time;
}

bool recallOnce() {
  const ListGuard guard;
  for (Absence* absence = host::absences; absence; absence = absence->next) {
    absence->isRecalled = true;
    absence->thread->watched = &kAlwaysWanted;
  }
  return host::absences != nullptr;
}

} // namespace

void host::regainGil() {
  if (!own.thread) return;
  {
    const ListGuard guard;
    Absence* volatile* link = &absences;
    while (*link != &own) link = &(*link)->next;
    *link = own.next;
  }
  HastenThread* thread = std::exchange(own.thread, nullptr);
  const int64_t end = now();
  PyEval_RestoreThread(own.python);
  // Bytecode keeps the GIL for a whole switch interval, so against it short absences would starve this
  // thread. Native code that gave it up when asked would have done so at once, had it been eager.
  const int64_t length = end - own.start;
  releasesEagerly =
      !own.isRecalled && length > kWorthwhileAbsence && (now() - end < length || hasAnyLeftSince(end));
  thread->watched = watchedAtEntry(thread->interrupt);
}

void recallAbsentThreads() {
  constexpr timespec kPause{.tv_nsec = 100'000};
  while (host::absences && recallOnce()) nanosleep(&kPause, nullptr);
}

void stopReleasingGil() {
  isStopped = true;
  recallAbsentThreads();
  hasReleasedGil = false;
}

} // namespace hasten::runtime

using namespace hasten::runtime;

int32_t hasten_poll_and_release(HastenThread* thread, int64_t site) {
  if constexpr (kFreeThreaded) return hasten_poll(site);
  host::holdGil();
  // Any other request is still there at the next poll.
  if (isGilRequested(PyThreadState_Get()) && release(thread)) return 0;
  if (*thread->interrupt & thread->interruptMask && hasten_poll(site) < 0) return -1;
  if (thread->watched == &kAlwaysWanted) release(thread);
  return 0;
}

void hasten_offer_gil(HastenThread* thread) {
  if (kFreeThreaded || own.thread) return;
  const PyThreadState* python = PyThreadState_Get();
  if (python->prev || python->next) release(thread);
}
