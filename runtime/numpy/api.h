// The part of NumPy 2's C ABI that the runtime uses. It is declared here so that building needs no NumPy.
#pragma once

#include "runtime/cpython/ref.h"
#include "runtime/dtypes.h"
#include "runtime/numpy.h"

namespace hasten::numpy {

using runtime::as;

struct Descriptor {
  PyObject base;
  PyTypeObject* scalarType;
  char kind, code, byteOrder, unused;
  int number;
  uint64_t flags;
  Py_ssize_t size, alignment;
  PyObject* metadata;
};

struct ArrayObject {
  static constexpr unsigned kAligned = 0x100, kWritable = 0x400, kWarnsOnWrite = 1U << 31;

  PyObject base;
  char* data;
  int rank;
  Py_ssize_t* shape;
  Py_ssize_t* strides;
  PyObject* owner;
  Descriptor* descriptor;
  unsigned flags;
};

/// A ufunc's inner loop for some dtypes. False if it has none.
struct Loop {
  using Function = void (*)(char** arguments, const Py_ssize_t* counts, const Py_ssize_t* steps, void* data);
  Function function;
  void* data;
  int inputCount;

  explicit operator bool() const { return function; }
  /// Steps are in bytes. `b` is ignored if there is one input.
  void operator()(Py_ssize_t count, char* a, Py_ssize_t stepOfA, char* b, Py_ssize_t stepOfB, char* output,
                  Py_ssize_t stepOfOutput) const {
    char* arguments[] = {a, inputCount == 1 ? output : b, output};
    const Py_ssize_t steps[] = {stepOfA, inputCount == 1 ? stepOfOutput : stepOfB, stepOfOutput};
    function(arguments, &count, steps, data);
  }
};

struct UfuncObject {
  PyObject base;
  int inputCount, outputCount, argumentCount, identity;
  Loop::Function* functions;
  void* const* data;
  int loopCount, flags;
  const char* name;
  const char* types;
  const char* doc;
  /// NumPy frees the first with PyMem_RawFree, and releases the second.
  void* memory;
  PyObject* owned;
};

/// An array's axes, with strides in bytes.
struct Axes {
  int rank;
  Py_ssize_t shape[kMostDimensions];
  Py_ssize_t strides[kMostDimensions];
};

/// False, with ImportError, unless NumPy 2 can be imported.
bool load();
/// These three need `load` to have succeeded. Null until then.
PyTypeObject* arrayType();
PyObject* coreModule();
/// Borrowed.
Descriptor* descriptorOf(int64_t dtype);

/// By a dotted name that starts with "numpy". Null, with an exception, if there is none.
PyObject* findMember(PyObject* dottedName);
/// The same, but with no exception, and null too if something else has taken the member's place.
PyObject* findGenuineMember(PyObject* dottedName);
PyObject* findUfunc(PyObject* name);
/// False too if the object is no ufunc.
Loop loopOf(PyObject* object, int64_t input, int64_t output);
/// `name` is a constant. It may be called without the GIL.
Loop findLoop(PyObject* name, int64_t input, int64_t output);

/// What hasten_note_axis has been told.
void takeNotedAxes(Axes& axes, int64_t rank, int64_t dtype);
PyObject* newArray(int64_t dtype, int rank, const Py_ssize_t* shape, bool isFortran = false);
PyObject* newView(PyObject* owner, int64_t dtype, const Axes& axes, char* data, bool isWritable);
PyObject* newScalar(int64_t dtype, void* number);
/// `target[...] = source`
bool copyInto(PyObject* target, PyObject* source);

} // namespace hasten::numpy
