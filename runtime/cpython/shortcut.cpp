#include "runtime/cpython/shortcut.h"

namespace hasten::runtime {
namespace {

/// What a function has in its slot by default. Not every version exports it.
vectorcallfunc interpreted;

bool takesFewPositionals(const PyCodeObject* code) {
  return (code->co_flags & (CO_OPTIMIZED | CO_VARARGS | CO_VARKEYWORDS | CO_COROUTINE)) == CO_OPTIMIZED &&
         code->co_kwonlyargcount == 0 && code->co_argcount <= Shortcut::kMostParameters;
}

} // namespace

Shortcut::Shortcut(PyCodeObject* code)
    : code_(code), run_(kCallsUseVectorcall && takesFewPositionals(code) ? kFirstRun : kNever) {}

bool Shortcut::countsTowardOpening(Frame* frame) {
  if (frameCode(frame) != code_) return false;
  for (int i = 0; i < code_->co_argcount; ++i)
    if (!diesUnnoticed(frameLocal(frame, i))) return noteMiss(), false;
  const int run = observe(run_);
  if (run == kNever || publish(hits_, observe(hits_) + 1) < run) return false;
  publish(hits_, 0);
  publish(run_, 2 * run);
  return true;
}

void Shortcut::open(PyFunctionObject* function, vectorcallfunc slot) {
  if (!observe(interpreted)) {
    const Ref plain(PyFunction_New(function->func_code, function->func_globals));
    if (!plain) return PyErr_Clear();
    publish(interpreted, as<PyFunctionObject>(plain)->vectorcall);
  }
  // Another tool may have the slot.
  if (observe(function->vectorcall) == observe(interpreted)) setVectorcall(function, slot);
}

PyObject* Shortcut::leave(PyObject* function, PyObject* const* arguments, size_t count,
                          PyObject* keywordNames) {
  const vectorcallfunc original = observe(interpreted);
  setVectorcall(as<PyFunctionObject>(function), original);
  return original(function, arguments, count, keywordNames);
}

} // namespace hasten::runtime
