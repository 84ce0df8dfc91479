// Draws from the Mersenne Twister inside a `random.Random`, in place, so that Python code sees each one.
#pragma once

#include "runtime/common/host.h"

namespace hasten::runtime {

/// The layout of `_random.Random`, which no header declares.
struct Twister {
  static constexpr int kWords = 624;
  PyObject base;
  int next;
  uint32_t words[kWords];
};

/// Replaces the words once they have all been used.
void twist(Twister& twister);
/// Two values of `gauss(0, 1)`.
double drawNormalPair(PyObject* generator, double& second);

} // namespace hasten::runtime

extern "C" {
/// The generator that a bound `random` method draws from.
PyObject* hasten_random_owner(PyObject* method);
/// 32 bits.
int64_t hasten_random_word(PyObject* generator);
double hasten_random_float(PyObject* generator);
/// `bound` is positive.
int64_t hasten_random_below(PyObject* generator, int64_t bound);
/// What `gauss(0, 1)` scales.
double hasten_random_gauss(PyObject* generator);
}
