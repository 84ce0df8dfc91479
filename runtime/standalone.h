// The functions that only the libc host has. prelude/standalone calls them where other code calls CPython.
#pragma once

#include "runtime/runtime.h"

extern "C" {

// ---- Around each call of a library's export. The first call of all runs the bodies of its modules.
/// Null if the call cannot be made, and the reason is then the thread's last error.
HastenThread* hasten_enter_library();
/// With `hasFailed`, the pending exception becomes the thread's last error.
void hasten_leave_library(bool hasFailed);

// ---- Objects
/// These take any object.
PyObject* hasten_object_str(PyObject* object);
PyObject* hasten_object_repr(PyObject* object);
PyObject* hasten_object_format(PyObject* object, PyObject* spec);
/// What `ascii` makes of a `repr`.
PyObject* hasten_str_escaped(PyObject* shown);
/// Stands for a function, class or module, of which native code needs only the identity.
PyObject* hasten_new_token();
PyObject* hasten_new_exception(PyObject* cls, PyObject* arguments);
PyObject* hasten_type_name(PyObject* object);

// ---- Numbers
/// `a / b`, for a divisor that is not 0.
double hasten_divide_ints(HastenInt a, HastenInt b);
int64_t hasten_bit_length(HastenInt value);
double hasten_round_float(double value, int64_t places);

// ---- The process
int64_t hasten_argument_count();
PyObject* hasten_argument_at(int64_t index);
int64_t hasten_recursion_limit();
void hasten_set_recursion_limit(int64_t limit);
int64_t hasten_read_clock(int64_t clock);

// ---- The standard streams, by their descriptors. Input is UTF-8 unless it is `binary`.
int32_t hasten_write_stream(int64_t stream, PyObject* text);
int32_t hasten_flush_stream(int64_t stream);
PyObject* hasten_read_input(bool oneLine, bool binary);

// ---- The vocabulary's input. Each gives bytes, which are empty at the end. A line has its ending.
/// Skips white space.
int32_t hasten_scan_has_token();
PyObject* hasten_scan_token();
PyObject* hasten_scan_line();

// ---- Random numbers
/// `seed` is None or an int.
PyObject* hasten_random_new(PyObject* seed);
void hasten_random_seed(PyObject* generator, PyObject* seed);
/// The one behind the functions of `random`.
PyObject* hasten_random_default();
}
