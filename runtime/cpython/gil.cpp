#include "runtime/cpython/gil.h"

#include "runtime/core/host.h"
#include "runtime/cpython/trail.h"

#include <ctime>
#include <pthread.h>

/// What pthread_atfork calls.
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
constinit thread_local Duty* duty;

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

bool isHelper() { return duty && duty->attention; }

void enlist(HastenThread* thread, PyThreadState* python) {
  const ListGuard guard;
  own = {.next = host::absences, .thread = thread, .python = python, .start = now()};
  host::absences = &own;
}

HastenThread* delist() {
  const ListGuard guard;
  Absence* volatile* link = &host::absences;
  while (*link != &own) link = &(*link)->next;
  *link = own.next;
  return std::exchange(own.thread, nullptr);
}

/// NumPy's error state, among others, is in the context.
void attachHelper() {
  PyGILState_Ensure();
  own.python = PyThreadState_Get();
  if (duty->caller->context) own.python->context = PyContext_Copy(duty->caller->context);
  PyErr_Clear();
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

bool onFork(void (*before)(), void (*inParent)(), void (*inChild)()) {
  return __register_atfork(before, inParent, inChild, nullptr) == 0;
}

bool admitHelpers() {
  static bool noticesForks;
  noticesForks = noticesForks || onFork(nullptr, nullptr, forgetOtherThreads);
  if (!noticesForks || isStopped) return false;
  settleTrail();
  // A finalizer may have let another thread start to exit.
  if (isStopped) return false;
  return hasReleasedGil = true;
}

bool releaseGil(HastenThread* thread) {
  PyThreadState* python = PyThreadState_Get();
  const auto* watched = static_cast<const uint32_t*>(interruptWordWithoutGil(python));
  thread->watched = thread->interrupt;
  if (!watched || !admitHelpers()) return false;
  if (isHelper() && thread->interrupt == duty->attention) {
    *duty->attention = 0;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (duty->isStopped()) *duty->attention = ~0U;
  } else {
    thread->watched = watched;
  }
  enlist(thread, python);
  forgetGilRequest(PyEval_SaveThread());
  return true;
}

WithoutGil::WithoutGil() : saved_(own.thread ? nullptr : PyEval_SaveThread()) {}

WithoutGil::~WithoutGil() {
  if (saved_) PyEval_RestoreThread(saved_);
}

OnDuty::OnDuty(Duty& part, HastenThread& thread) : outer_(std::exchange(duty, &part)) {
  if (isHelper()) enlist(&thread, nullptr);
}

OnDuty::~OnDuty() {
  if (isHelper() && own.python) {
    host::holdGil();
    settleTrail();
    PyGILState_Release(PyGILState_UNLOCKED);
  } else if (isHelper()) {
    delist();
  }
  duty = outer_;
}

void host::regainGil() {
  if (!own.thread) return;
  HastenThread* thread = delist();
  const int64_t end = now();
  own.python ? PyEval_RestoreThread(own.python) : attachHelper();
  // A helper gives it up again at its next poll.
  if (isHelper()) *duty->attention = ~0U;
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
  if (duty && (duty->isStopped() || thread->interrupt == duty->attention)) {
    if (hasten_poll(site) < 0) return -1;
    return releaseGil(thread), 0;
  }
  // Any other request is still there at the next poll.
  if (isGilRequested(PyThreadState_Get()) && releaseGil(thread)) return 0;
  if (*thread->interrupt & thread->interruptMask && hasten_poll(site) < 0) return -1;
  if (thread->watched == &kAlwaysWanted) releaseGil(thread);
  return 0;
}

void hasten_offer_gil(HastenThread* thread) {
  if (kFreeThreaded || own.thread) return;
  const PyThreadState* python = PyThreadState_Get();
  if (python->prev || python->next) releaseGil(thread);
}
