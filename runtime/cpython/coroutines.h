// The native side of a coroutine, which its prologue drives: see HastenProgram in abi.h.
#pragma once

#include "runtime/coroutines.h"
#include "runtime/cpython/entry.h"

namespace hasten::runtime {

/// Runs the entry up to its first await. Unless it misses or fails, `*driver` is what the prologue goes on
/// with.
HastenOutcome startCoroutine(const HastenEntry& entry, const EntryCall& call, int64_t depth,
                             PyObject** driver);
/// Python would close them as it shuts down, when native code can no longer run.
void closeSuspendedCoroutines();

/// A new exception of the class. Null if `message` is.
PyObject* causedBy(PyObject* cause, PyObject* cls, PyObject* message);

} // namespace hasten::runtime
