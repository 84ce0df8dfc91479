// One call from Python into native code.
#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// What generated code knows as its HastenThread. One that took the shortcut has no `frame`.
struct EntryCall : HastenThread {
  PyObject* function;
  /// One for each parameter, where there is no frame.
  PyObject* const* arguments;
  bool isUfuncLoop;
};

PyObject* peekInFrame(Frame* frame, int64_t parameter);

} // namespace hasten::runtime
