// Running without the GIL. A thread gives it up at a poll, once another has asked for it, and is then
// *absent* until it needs it. So a program with one thread never releases it, and neither does a short call.
#pragma once

#include "runtime/cpython/ref.h"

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

} // namespace hasten::runtime
