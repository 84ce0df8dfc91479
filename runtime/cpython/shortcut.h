// Lets Python call a compiled function through its vectorcall slot, with no frame and no prologue.
//
// The prologue opens the shortcut once it has had a run of hits, and the first call that cannot take it
// closes it again. Each opening needs twice the run of the last. That matters because a call that goes on
// from the slot to the bytecode uses C stack, which a recursive function would otherwise run out of.
#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// The caller holds the arguments until the call returns, where a frame would let go of one that is rebound.
/// Nothing can tell the difference for these.
inline bool diesUnnoticed(PyObject* argument) {
  if (PyLong_CheckExact(argument)) [[likely]]
    return true;
  return PyFloat_CheckExact(argument) || PyUnicode_CheckExact(argument) || PyBool_Check(argument) ||
         argument == Py_None || PyBytes_CheckExact(argument) || PyComplex_CheckExact(argument);
}

inline bool allDieUnnoticed(PyObject* const* arguments, Py_ssize_t count) {
  while (count > 0 && diesUnnoticed(arguments[count - 1])) --count;
  return count == 0;
}

class Shortcut {
public:
  static constexpr int kMostParameters = 8;

  /// `code` has the prologue.
  explicit Shortcut(PyCodeObject* code);

  /// False for a function that has been given other code, even a copy.
  bool serves(PyFunctionObject* function) const { return as<PyCodeObject>(function->func_code) == code_; }

  /// Whether the prologue of this frame, which has yet to run native code, is the one to call `open`.
  bool isDue(Frame* frame) { return observe(run_) != kNever && countsTowardOpening(frame); }
  void noteMiss() {
    if (observe(hits_) != 0) publish(hits_, 0);
  }
  static void open(PyFunctionObject* function, vectorcallfunc slot);

  /// Closes it, and has the interpreter make the call.
  static PyObject* leave(PyObject* function, PyObject* const* arguments, size_t count,
                         PyObject* keywordNames);

private:
  static constexpr int kFirstRun = 16;
  static constexpr int kNever = kFirstRun << 16;

  bool countsTowardOpening(Frame* frame);

  PyCodeObject* code_;
  // A count that two threads spoil only moves the opening.
  int hits_ = 0;
  int run_;
};

} // namespace hasten::runtime
