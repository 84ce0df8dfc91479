// Frames, functions and code in each version.
#pragma once

#include "runtime/cpython/version/headers.h"

namespace hasten::runtime {

using Frame = _PyInterpreterFrame;

inline Frame*& currentFrame(PyThreadState* thread) {
#if HASTEN_PYTHON_313
  return thread->current_frame;
#else
  return thread->cframe->current_frame;
#endif
}

/// False when no Python code is under way in the thread.
inline bool hasFrame(PyThreadState* thread) {
#if HASTEN_PYTHON_315
  return currentFrame(thread) != thread->base_frame;
#else
  return currentFrame(thread);
#endif
}

inline PyCodeObject* frameCode(Frame* frame) {
#if HASTEN_PYTHON_313
  return _PyFrame_GetCode(frame);
#else
  return frame->f_code;
#endif
}

inline PyObject* frameFunction(Frame* frame) {
#if HASTEN_PYTHON_314
  return PyStackRef_AsPyObjectBorrow(frame->f_funcobj);
#elif HASTEN_PYTHON_312
  return frame->f_funcobj;
#else
  return reinterpret_cast<PyObject*>(frame->f_func);
#endif
}

/// Fills a zeroed frame, as if the function had just started. The frame owns nothing.
inline void startFrame(Frame& frame, PyFunctionObject* function) {
  auto* code = reinterpret_cast<PyCodeObject*>(function->func_code);
#if HASTEN_PYTHON_314
  frame.f_executable = PyStackRef_FromPyObjectBorrow(function->func_code);
  frame.instr_ptr = _PyCode_CODE(code);
  frame.stackpointer = frame.localsplus;
#elif HASTEN_PYTHON_313
  frame.f_executable = function->func_code;
  frame.instr_ptr = _PyCode_CODE(code);
#else
  frame.f_code = code;
  frame.prev_instr = _PyCode_CODE(code);
#endif
#if HASTEN_PYTHON_314
  frame.f_funcobj = PyStackRef_FromPyObjectBorrow(reinterpret_cast<PyObject*>(function));
#elif HASTEN_PYTHON_312
  frame.f_funcobj = reinterpret_cast<PyObject*>(function);
#else
  frame.f_func = function;
#endif
  frame.f_builtins = function->func_builtins;
  frame.owner = FRAME_OWNED_BY_THREAD;
}

/// Borrowed. The variable is bound.
inline PyObject* frameLocal(Frame* frame, int64_t index) {
#if HASTEN_PYTHON_314
  return PyStackRef_AsPyObjectBorrow(frame->localsplus[index]);
#else
  return frame->localsplus[index];
#endif
}

/// Sets a bound variable to None.
inline void clearFrameLocal(Frame* frame, int64_t index) {
#if HASTEN_PYTHON_314
  const _PyStackRef old = frame->localsplus[index];
  frame->localsplus[index] = PyStackRef_None;
  if (!(old.bits & Py_TAG_REFCNT)) Py_DECREF(PyStackRef_AsPyObjectBorrow(old));
#else
  Py_SETREF(frame->localsplus[index], Py_NewRef(Py_None));
#endif
}

/// From push to pop, `frame` is the thread's newest. With `replaces`, the one that was newest cannot be seen.
class FrameLink {
public:
  void push(PyThreadState* thread, Frame* frame, bool replaces) {
    thread_ = thread;
    below_ = currentFrame(thread);
#if HASTEN_FREE_THREADED
    // The collector has to find every frame, since not all of their references are counted. It is left in the
    // chain, and passes for one that has not started.
    position_ = below_->instr_ptr;
    if (replaces) below_->instr_ptr = _PyFrame_GetBytecode(below_) - 1;
    frame->previous = below_;
#else
    frame->previous = replaces ? below_->previous : below_;
#endif
    currentFrame(thread) = frame;
  }

  void pop(Frame* frame) {
#if HASTEN_FREE_THREADED
    below_->instr_ptr = position_;
#endif
#if HASTEN_PYTHON_315
    // A sampling profiler's note of a frame must not outlast it.
    if (thread_->last_profiled_frame == frame) thread_->last_profiled_frame = nullptr;
#endif
    currentFrame(thread_) = below_;
    frame->previous = nullptr;
  }

private:
  PyThreadState* thread_;
  Frame* below_;
#if HASTEN_FREE_THREADED
  _Py_CODEUNIT* position_;
#endif
};

/// Puts the object, which it consumes, in the one stack slot of a frame that has no locals and never runs.
/// Returns what was there, or null. The frame's own traversal, clearing and freeing then see to it.
inline PyObject* keepInFrame(Frame* frame, PyObject* object) {
#if HASTEN_PYTHON_314
  PyObject* previous = frame->stackpointer > frame->localsplus ? frameLocal(frame, 0) : nullptr;
  frame->localsplus[0] = PyStackRef_FromPyObjectSteal(object);
  frame->stackpointer = frame->localsplus + 1;
#else
  PyObject* previous = frame->stacktop > 0 ? frame->localsplus[0] : nullptr;
  frame->localsplus[0] = object;
  frame->stacktop = 1;
#endif
  return previous;
}

/// From 3.14 on, `annotations` is the function that computes them, or its code if it has no closure. Before
/// that it is their dict. False on an error.
inline bool setAnnotations(PyFunctionObject* function, PyObject* annotations) {
#if HASTEN_PYTHON_314
  function->func_annotate = PyCode_Check(annotations) ? PyFunction_New(annotations, function->func_globals)
                                                      : Py_NewRef(annotations);
  return function->func_annotate;
#else
  function->func_annotations = Py_NewRef(annotations);
  return true;
#endif
}

/// Lets the interpreter specialize calls of a new function.
inline void setFunctionVersion([[maybe_unused]] PyFunctionObject* function) {
#if HASTEN_PYTHON_312
  function->func_version = reinterpret_cast<PyCodeObject*>(function->func_code)->co_version;
#endif
}

/// 3.11 calls one Python function from another without looking at its slot.
constexpr bool kCallsUseVectorcall = HASTEN_PYTHON_312;

inline void setVectorcall(PyFunctionObject* function, vectorcallfunc slot) {
#if HASTEN_PYTHON_312
  PyFunction_SetVectorcall(function, slot);
#else
  function->vectorcall = slot;
#endif
}

#if HASTEN_PYTHON_312
constexpr auto newCode = PyUnstable_Code_NewWithPosOnlyArgs;
#else
constexpr auto newCode = PyCode_NewWithPosOnlyArgs;
#endif

struct Instruction {
  uint8_t opcode;
  uint32_t argument = 0;
};

/// The code units of inline cache that follow RESUME.
constexpr int kResumeCacheUnits = HASTEN_PYTHON_315 ? 1 : 0;

// The first pops a module and pushes nothing, with the help of the second. The third does what ends
// `except*`.
#if HASTEN_PYTHON_312
constexpr Instruction kImportStar{CALL_INTRINSIC_1, 2};
constexpr Instruction kAfterImportStar{POP_TOP};
constexpr Instruction kMergeGroup{CALL_INTRINSIC_2, 1};
#else
constexpr Instruction kImportStar{IMPORT_STAR};
constexpr Instruction kAfterImportStar{NOP};
constexpr Instruction kMergeGroup{PREP_RERAISE_STAR};
#endif

/// Turns (name, type parameters or None, function that computes the value) into an alias. From 3.12 on.
constexpr Instruction kMakeTypeAlias{kImportStar.opcode, 11};

} // namespace hasten::runtime
