// The functions that generated code calls for the models of plugins. prelude/plugins declares them.
#pragma once

#include "runtime/runtime.h"

extern "C" {

/// One round of a ufunc's loop that takes up to four doubles or longs, and gives a double.
double hasten_run_ufunc_loop(PyObject* ufunc, int64_t index, double a, double b, double c, double d);
double hasten_object_to_double(PyObject* number);
/// What the instance's own dict has, where reading the attribute would only give that. Otherwise `...`.
PyObject* hasten_dict_attribute(PyObject* object, PyObject* name);

// ---- Callbacks. A `call` is an address that stands for one call of the callback by the library.

/// This thread's next call of a `parallel` function goes to no team. It calls `runner(address, *arguments)`,
/// and each call of the C function at that address runs the parallel one.
/// Then two items are added to the list: what the runner gave and None, or None and a builtin function that
/// raises what the callback did.
int32_t hasten_begin_callback(PyObject* runner, PyObject* arguments, bool givesFloat, PyObject* results);
int64_t hasten_current_callback();
/// Ints and pointers are numbered apart from doubles.
int64_t hasten_callback_int(int64_t call, int64_t index);
double hasten_callback_float(int64_t call, int64_t index);
void hasten_callback_give(int64_t call, int64_t integer, double real);
/// A new array of float64 with a copy of `count` doubles.
PyObject* hasten_callback_array(int64_t call, int64_t address, int64_t count);
}
