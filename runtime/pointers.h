// The functions that generated code calls for the vocabulary's pointers. A `view` is a memoryview of bytes,
// which keeps the memory alive and in place. An address is an int64_t.
#pragma once

#include "runtime/runtime.h"

/// In the order of prelude/vocabulary/atomics.py.
enum class HastenAtomic : int64_t { Load, Exchange, Add, Subtract, And, Or, Xor };

extern "C" {

/// A view of a new bytearray of zeros.
PyObject* hasten_new_memory(int64_t size);
PyObject* hasten_viewed_object(PyObject* view);
/// The memory itself, or a copy of it if it is on the stack, where `memory` is null.
PyObject* hasten_memory_to_read(PyObject* memory, int64_t address, int64_t size);
int64_t hasten_view_address(PyObject* view);
int64_t hasten_view_size(PyObject* view);
void hasten_prefetch(int64_t address, bool isForWriting, int64_t locality);

// ---- These are sequentially consistent, on an aligned int of `size` bytes. Each gives the old one's low
// bits.
int64_t hasten_atomic(PyObject* view, int64_t address, int64_t size, HastenAtomic operation, int64_t value);
int64_t hasten_atomic_swap(PyObject* view, int64_t address, int64_t size, int64_t expected, int64_t desired);
void hasten_atomic_fence();
/// Between a float of `size` bytes and its bits, whose sign is extended.
double hasten_float_from_bits(int64_t bits, int64_t size);
int64_t hasten_float_to_bits(double number, int64_t size);

/// True if `cpu.features()` has the str.
bool hasten_processor_has(PyObject* name);
/// The same for names with spaces between. `answer` starts as 0, and remembers it.
bool hasten_processor_has_all(const char* names, volatile int8_t* answer);

/// For a thread that waits for another. The more often it has tried, the longer it stays away, without the
/// GIL.
void hasten_give_way(int64_t tries);
}
