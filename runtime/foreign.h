// Calls of C functions by their addresses.
//
// Every supported machine gives ints and floats their registers apart, and puts the ints that are left on the
// stack, a word each. So one call with the most of both suits any function that has at most eight floats.
#pragma once

#include "runtime/runtime.h"

#define HASTEN_FOREIGN_PARAMETERS                                                                            \
  int64_t address, bool mayBlock, bool isLong, int64_t i0, int64_t i1, int64_t i2, int64_t i3, int64_t i4,   \
      int64_t i5, int64_t i6, int64_t i7, int64_t i8, int64_t i9, int64_t i10, int64_t i11, double f0,       \
      double f1, double f2, double f3, double f4, double f5, double f6, double f7

extern "C" {

/// Without `isLong` only the first six ints are passed. With `mayBlock`, other threads run meanwhile.
int64_t hasten_call_for_int(HASTEN_FOREIGN_PARAMETERS);
double hasten_call_for_float(HASTEN_FOREIGN_PARAMETERS);
/// A C `float` is the low half of its register, and RISC-V wants ones in the other.
double hasten_single_to_register(double number);
double hasten_single_from_register(double word);
int64_t hasten_bytes_address(PyObject* bytes);
/// Does nothing, but the object lives until then.
void hasten_keep_alive(PyObject* object);

/// For mayBlock. The second takes what the first gave.
void* hasten_before_blocking();
void hasten_after_blocking(void* state);

// ---- With CPython
/// 0 where calling the wrapper would raise.
int64_t hasten_address_behind_stub(PyObject* wrapper);
/// A view of its memory, if that is contiguous and can be written. Otherwise None.
PyObject* hasten_writable_view(PyObject* object);

// ---- Without it. An empty library is the process.
int64_t hasten_find_symbol(PyObject* library, PyObject* symbol);
}
