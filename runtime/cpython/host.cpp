// CPython as the host of runtime/core. A big int is an exact PyLongObject.
#include "runtime/cpython/objects.h"

#include "runtime/core/host.h"
#include "runtime/cpython/characters.h"
#include "runtime/cpython/trail.h"

namespace hasten::runtime {
namespace {

/// Consumes the result of a call that may have failed.
HastenInt adopt(PyObject* number) {
  const Ref owner(number);
  return number ? hasten_unbox_int(number) : kHastenIntError;
}

} // namespace

void dispose(PyObject* object) {
  if (keepAsSpare(object)) return;
  // Only a container can have a finalizer, or lead to one, that is written in Python.
  if (PyType_IS_GC(Py_TYPE(object)) || Py_TYPE(object)->tp_finalize) settleTrail();
  _Py_Dealloc(object);
}

HastenInt unboxWideInt(PyObject* number) {
  const Py_ssize_t count = signedDigitCount(number);
  constexpr Py_ssize_t kMostDigits = 62 / PyLong_SHIFT + 1;
  if (count >= -kMostDigits && count <= kMostDigits) {
    const auto value = static_cast<__int128_t>(host::bigLowBits(tagBig(number)));
    if (value >= -kSmallLimit && value < kSmallLimit) return tagSmall(static_cast<int64_t>(value));
  }
  return tagBig(Py_NewRef(number));
}

void* host::reallocate(void* block, size_t size) {
  // glibc gives the top of its heap back to the system, so a table that is freed and made again in a loop is
  // faulted in each time. It keeps twice as much as the largest mapped block that it has seen freed.
  static bool primed;
  if (!primed) [[unlikely]] {
    primed = true;
    void* volatile large = malloc(size_t{4} << 20);
    free(large);
  }
  return realloc(block, size);
}
void host::deallocate(void* block) { free(block); }
void host::raiseMemoryError() { PyErr_NoMemory(); }

HastenInt host::bigArithmetic(Operator op, HastenInt a, HastenInt b) {
  const Ref left(hasten_box_int(a));
  const Ref right(left ? hasten_box_int(b) : nullptr);
  return right ? adopt(applyOperator(op, left, right)) : kHastenIntError;
}

HastenInt host::bigFromFloat(double value) { return adopt(PyLong_FromDouble(value)); }

HastenInt host::bigFromWords(uint64_t low, int64_t high) {
  const __uint128_t bits = __uint128_t(high) << 64 | low;
  const HastenInt result =
      adopt(high == 0 ? PyLong_FromUnsignedLongLong(low)
                      : _PyLong_FromByteArray(reinterpret_cast<const unsigned char*>(&bits), sizeof bits,
                                              PY_LITTLE_ENDIAN, /*is_signed=*/1));
  if (result == kHastenIntError) hasten_no_memory();
  return result;
}

int host::bigCompare(HastenInt a, HastenInt b) {
  // Every big int has more digits than the 0 that stands for a small one here.
  const Py_ssize_t countA = isSmall(a) ? 0 : signedDigitCount(untagBig(a));
  const Py_ssize_t countB = isSmall(b) ? 0 : signedDigitCount(untagBig(b));
  if (countA != countB) return countA < countB ? -1 : 1;
  const digit* digitsA = digitsOf(untagBig(a));
  const digit* digitsB = digitsOf(untagBig(b));
  for (Py_ssize_t i = Py_ABS(countA); i-- > 0;)
    if (digitsA[i] != digitsB[i]) return (digitsA[i] < digitsB[i]) == (countA > 0) ? -1 : 1;
  return 0;
}

double host::bigToFloat(HastenInt value) { return PyLong_AsDouble(untagBig(value)); }

__uint128_t host::bigLowBits(HastenInt value) {
  const Py_ssize_t count = signedDigitCount(untagBig(value));
  const digit* digits = digitsOf(untagBig(value));
  __uint128_t bits = 0;
  for (Py_ssize_t i = Py_MIN(Py_ABS(count), 128 / PyLong_SHIFT + 1); i-- > 0;)
    bits = bits << PyLong_SHIFT | digits[i];
  return count < 0 ? -bits : bits;
}

} // namespace hasten::runtime

void hasten_no_memory() {
  fputs("hasten: out of memory\n", stderr);
  _Exit(1);
}

PyObject* hasten_bytes_from_list(HastenList* list) {
  return PyBytes_FromStringAndSize(list->data, list->length);
}

PyObject* hasten_bytearray_from_list(HastenList* list) {
  return PyByteArray_FromStringAndSize(list->data, list->length);
}
