// Boxes ints without allocating. Most that Python is given die at once, as in `total += f(x)`, so the last
// two are kept, and one that nothing else refers to any more is given the next value.
#include "runtime/cpython/objects.h"

#include <utility>

namespace hasten::runtime {
namespace {

/// CPython has one object for each of these. Later versions have more than earlier ones.
constexpr int64_t kLeastCached = -5, kGreatestCached = 1024;

/// The newer is first. With two, `x = f(x)` finds one free. Without the GIL none are kept.
PyObject* recent[2];

[[gnu::noinline]] PyObject* boxAndKeep(int64_t value) {
  PyObject* made = PyLong_FromLongLong(value);
  if (made) Py_XDECREF(std::exchange(recent[1], std::exchange(recent[0], newReference(made))));
  return made;
}

} // namespace

PyObject* boxWord(int64_t value) {
  const bool isOneDigit = -int64_t{PyLong_BASE} < value && value < int64_t{PyLong_BASE};
  if (kFreeThreaded || !isOneDigit || (kLeastCached <= value && value <= kGreatestCached))
    return PyLong_FromLongLong(value);
  for (PyObject* number : recent)
    if (number && isOnlyReference(number)) {
      setCompactValue(number, value);
      return newReference(number);
    }
  return boxAndKeep(value);
}

} // namespace hasten::runtime
