// The state of a thread in each version.
#pragma once

#include "runtime/cpython/version/headers.h"

#include <utility>

namespace hasten::runtime {

inline bool isFinalizing([[maybe_unused]] PyThreadState* thread) {
#if HASTEN_PYTHON_313
  return observe(thread->interp->_finalizing);
#else
  return _Py_IsFinalizing();
#endif
}

/// Whether a debugger, profiler or coverage tool expects to see bytecode run.
inline bool isObserved(PyThreadState* thread) {
  uintptr_t any = uintptr_t(thread->c_tracefunc) | uintptr_t(thread->c_profilefunc);
#if HASTEN_PYTHON_312
  for (PyObject* tool : thread->interp->monitoring_tool_names) any |= uintptr_t(tool);
#endif
  return any != 0;
}

/// Whether every import at the top of a module is lazy, which those of native code never are.
inline bool importsLazily([[maybe_unused]] PyThreadState* thread) {
#if HASTEN_PYTHON_315
  return thread->interp->imports.lazy_imports_mode == PyImport_LAZY_ALL;
#else
  return false;
#endif
}

/// While it lives, the thread's C stack is this one. From 3.14 on, the interpreter tells by the stack pointer
/// that recursion is too deep, and that it should put off freeing nested objects.
class StackAnnouncement {
public:
#if HASTEN_PYTHON_314
  StackAnnouncement(char* base, size_t size, size_t margin)
      : thread_(reinterpret_cast<_PyThreadStateImpl*>(PyThreadState_Get())),
        top_(std::exchange(thread_->c_stack_top, uintptr_t(base) + size)),
        softLimit_(
            std::exchange(thread_->c_stack_soft_limit, uintptr_t(base) + margin + _PyOS_STACK_MARGIN_BYTES)),
        hardLimit_(std::exchange(thread_->c_stack_hard_limit, uintptr_t(base) + margin)) {}
  ~StackAnnouncement() {
    thread_->c_stack_top = top_;
    thread_->c_stack_soft_limit = softLimit_;
    thread_->c_stack_hard_limit = hardLimit_;
  }
#else
  StackAnnouncement(char*, size_t, size_t) {}
#endif
  StackAnnouncement(const StackAnnouncement&) = delete;
  StackAnnouncement& operator=(const StackAnnouncement&) = delete;

#if HASTEN_PYTHON_314
private:
  _PyThreadStateImpl* thread_;
  uintptr_t top_, softLimit_, hardLimit_;
#endif
};

#if HASTEN_PYTHON_313
static_assert(PY_LITTLE_ENDIAN, "the requests are in the low byte of a 64-bit word");
constexpr uint32_t kInterruptMask = 0xff;
inline const void* interruptWord(PyThreadState* thread) { return &thread->eval_breaker; }
inline const void* interruptWordWithoutGil(PyThreadState* thread) { return interruptWord(thread); }
/// This is _PY_GIL_DROP_REQUEST_BIT, whose header C++ cannot include in every version.
constexpr uintptr_t kGilRequest = 1;
inline bool isGilRequested(PyThreadState* thread) {
  return __atomic_load_n(&thread->eval_breaker, __ATOMIC_RELAXED) & kGilRequest;
}
/// Releasing the GIL leaves the request standing when the thread that made it is quick to take over.
inline void forgetGilRequest(PyThreadState* thread) {
  __atomic_fetch_and(&thread->eval_breaker, ~kGilRequest, __ATOMIC_RELAXED);
}
#else
constexpr uint32_t kInterruptMask = ~0U;
inline const void* interruptWord(PyThreadState* thread) { return &thread->interp->ceval.eval_breaker; }
/// All threads share that word, and it speaks only of the one that has the GIL. Another thread has just one
/// thing to look out for. The main thread has signals too, so it gets null, and does not run without the GIL.
inline const void* interruptWordWithoutGil(PyThreadState* thread) {
  return thread->thread_id == _PyRuntime.main_thread ? nullptr : static_cast<const void*>(&thread->async_exc);
}
inline bool isGilRequested(PyThreadState* thread) {
  return _Py_atomic_load_relaxed(&thread->interp->ceval.gil_drop_request);
}
inline void forgetGilRequest(PyThreadState*) {}
#endif

#if HASTEN_PYTHON_312
inline int& recursionLimit(PyThreadState* thread) { return thread->py_recursion_limit; }
inline int& recursionRemaining(PyThreadState* thread) { return thread->py_recursion_remaining; }
#else
inline int& recursionLimit(PyThreadState* thread) { return thread->recursion_limit; }
inline int& recursionRemaining(PyThreadState* thread) { return thread->recursion_remaining; }
#endif

} // namespace hasten::runtime
