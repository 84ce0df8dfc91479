// Running without the GIL. A thread gives it up at a poll, once another has asked for it, and is then
// *absent* until it needs it. So a program with one thread never releases it, and neither does a short call.
#pragma once

#include "runtime/cpython/ref.h"

#include <atomic>

namespace hasten::runtime {

/// A word that always asks for a poll.
extern const volatile uint32_t kAlwaysWanted;
/// Releasing has paid lately, so threads do it at their first chance rather than wait to be asked.
extern bool releasesEagerly;
/// Some thread has, and so may again.
extern bool hasReleasedGil;

/// What HastenThread::watched starts as.
inline const volatile uint32_t* watchedAtEntry(const volatile uint32_t* interrupt) {
  return releasesEagerly ? &kAlwaysWanted : interrupt;
}

/// Waits until no thread runs without the GIL, which the caller holds.
void recallAbsentThreads();
/// The same, for good. Finalization frees what an absent thread reads.
void stopReleasingGil();
/// False if the thread has to keep it.
bool releaseGil(HastenThread* thread);
/// As pthread_atfork, which is in a static library that artifacts are not linked with.
bool onFork(void (*before)(), void (*inParent)(), void (*inChild)());

/// While it lives, the thread does not hold the GIL, even if it would otherwise have to.
class WithoutGil {
public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil();

private:
  PyThreadState* saved_;
};

// ---- Parallel loops. A *helper* is a thread that Python does not know. It is absent from the start, and
// gets a thread state only if it comes to need the GIL.

/// A thread's part in one.
struct Duty {
  /// The first of the rounds that it is running.
  int64_t firstRound;
  const std::atomic<int64_t>* failedRound;
  /// The word that a helper polls. Null for the thread that started the loop, whose state is `caller`.
  volatile uint32_t* attention;
  PyThreadState* caller;
  /// A helper's recursion must not go below this address.
  uintptr_t stackFloor;

  bool isStopped() const { return *failedRound < firstRound; }
};
extern constinit thread_local Duty* duty;

/// Needs the GIL. False once the interpreter is exiting.
bool admitHelpers();

class OnDuty {
public:
  OnDuty(Duty& part, HastenThread& thread);
  OnDuty(const OnDuty&) = delete;
  ~OnDuty();

private:
  Duty* outer_;
};

} // namespace hasten::runtime
