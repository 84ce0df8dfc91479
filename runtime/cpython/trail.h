// Most exceptions that native code catches die unseen, so a native frame only notes its site. The traceback
// entries are made when the trail is settled, which has to happen before any Python code can run. Generated
// code sees to that in a handler; the runtime does before a finalizer, a poll and a return to Python.
#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// The sites that one exception has passed and has no entries for, innermost first.
struct Trail {
  static constexpr int kCapacity = 64;
  /// Owned. Null when there are no sites.
  PyObject* exception;
  int length;
  int32_t sites[kCapacity];
};
extern HASTEN_PER_THREAD Trail trail;

inline void settleTrail() {
  if (trail.exception) [[unlikely]]
    hasten_settle_traceback();
}

/// Consumes the last reference to an exception. A plain one is kept for hasten_raise_builtin to use again.
void discardException(PyObject* exception);

} // namespace hasten::runtime
