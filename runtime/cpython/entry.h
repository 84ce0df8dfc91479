// One call from Python into native code.
#pragma once

#include "runtime/cpython/deep_stack.h"
#include "runtime/cpython/fiber.h"
#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// What generated code knows as its HastenThread. One that took the shortcut has no `frame`.
struct EntryCall : HastenThread {
  PyObject* function;
  /// One for each parameter, where there is no frame.
  PyObject* const* arguments;
  bool isUfuncLoop;
};

struct ThreadState {
  /// Held from `-E` to `+E`.
  PyObject* result = nullptr;
  int nesting = 0;
  DeepStack deepStack;
  /// That of the innermost coroutine that is running.
  Fiber* fiber = nullptr;
};
ThreadState* stateOf(const PyThreadState* python);

PyObject* peekInFrame(Frame* frame, int64_t parameter);

} // namespace hasten::runtime
