#pragma once

#include "driver/gradients/session.h"

namespace hasten::driver::gradients {

/// A gradient that was compiled for some forms of arguments, or that was refused for them.
struct Variant {
  struct Variable {
    /// A dict or a cell, or else the index of a cell in the function's own closure.
    py::Object holder, name;
    /// What compiled code takes it to be. Null for a capture.
    py::Object value;
  };

  /// Those of the arguments, and then of the captures.
  std::vector<Form> forms;
  std::vector<Variable> bindings, captures;
  /// Null if it was refused.
  Entry entry = nullptr;

  /// `compiled` is what python/hasten/_gradients.py gives. Throws std::runtime_error if it cannot be loaded.
  void load(const py::Object& compiled, PyObject* cells);
  /// Puts the arguments and captures in. Null unless it was compiled for them and for the present bindings.
  Input* accept(Session& session, std::span<PyObject* const> arguments, PyObject* cells) const;
};

} // namespace hasten::driver::gradients
