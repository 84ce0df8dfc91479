// The embedded interpreter, which is both the runtime's host and the oracle.
#pragma once

#include "runtime/cpython/ref.h"

#include <gtest/gtest.h>

#include <string>

namespace hasten::runtime {

/// The namespace in which the functions below work.
PyObject* testGlobals();

/// These abort on an exception. The value lives to the end of the process.
void execute(const std::string& statements);
PyObject* value(const std::string& expression);

/// The repr of a result, which it consumes, or else a description of the pending exception, which it clears.
std::string outcome(PyObject* result);
/// The same for a status, with `result` standing for success.
std::string outcome(int32_t status, PyObject* result = Py_None);
/// The outcome of running the statements, where the result is whatever they leave in `r`, or None.
std::string oracle(const std::string& statements);

} // namespace hasten::runtime
