// What code that is being profiled or sanitized calls.
#pragma once

#include "runtime/runtime.h"

/// The driver leaves a capsule of this in the interpreter's dict. src/support/profile.h describes the names.
struct HastenProfiler {
  void (*countEvent)(PyObject* name);
  void (*countArgument)(PyObject* name, PyObject* value);
};
constexpr const char* kHastenProfilerKey = "hasten.profiler";

extern "C" {

// ---- Only with CPython
void hasten_count_event(PyObject* name);
void hasten_count_argument(PyObject* name, PyObject* value);

// ---- These two are never inlined, so that nothing which the optimizer believes can settle them.
bool hasten_is_outside(int64_t index, int64_t size);
/// For a sum, difference or product. Fails with -1.
int32_t hasten_is_wrong_result(int64_t which, HastenInt a, HastenInt b, HastenInt result);
/// Raises SanitizerFailure, and gives -1, if `isWrong`.
int32_t hasten_sanitizer_check(bool isWrong, PyObject* message);
}
