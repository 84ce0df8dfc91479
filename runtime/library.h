// What a C library's generated code calls, besides the two functions of runtime/standalone.h that enclose a
// call. An address is an int64_t.
#pragma once

#include "runtime/runtime.h"

extern "C" {

/// The text of the thread's last error, or null. The call that asks leaves it as it is.
int64_t hasten_previous_error();
PyObject* hasten_text_from_c(int64_t address);
/// It lasts until the thread's next call that gives text.
int64_t hasten_text_for_c(PyObject* text);
}
