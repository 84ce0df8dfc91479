// What the vocabulary cannot do in Python. The driver and each extension offer these as functions, whose
// signatures are in python/hasten/_driver.pyi.
#pragma once

#include <cstdint>

using PyObject = struct _object; // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)

namespace hasten::services {

PyObject* makeUfunc(PyObject* module, PyObject* arguments);
PyObject* swapBytes(PyObject* module, PyObject* arguments);

// ---- NumPy's arrays, for the driver's own use. A dtype is a number of dtypes.h, and strides are in bytes.

struct ArrayFacts {
  char* data;
  int rank, dtype;
  const intptr_t *shape, *strides;
};
/// False unless it is an exact ndarray of aligned numbers in the machine's order. It does not import NumPy.
bool describeArray(PyObject* object, ArrayFacts& facts);
/// Nothing keeps the data alive.
PyObject* newArrayOver(const ArrayFacts& facts);
/// Of float64s that have no values yet.
PyObject* newFloatArray(int rank, const intptr_t* shape, bool isFortran);

/// A ufunc's inner loop. Its output follows its inputs.
struct UfuncLoop {
  void (*function)(char** arguments, const intptr_t* count, const intptr_t* steps, void* data);
  void* data;
  int inputCount;
};
/// The one on float64s. Its function is null if there is none, or the object is no ufunc.
UfuncLoop floatLoopOf(PyObject* ufunc);

} // namespace hasten::services
