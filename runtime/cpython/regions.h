// The object that offers an expression to a plugin. runtime/region_constants.h says how code uses it.
#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

struct RegionObject {
  PyObject base;
  /// How many more times it is passed by without asking. A count that two threads spoil only moves the
  /// asking.
  int64_t rests;
  /// In a row.
  int misses;
  /// When the plugin last found the operands too small, by the coarse clock. It is not asked again that tick.
  int64_t tooSmallAt;
  vectorcallfunc call;
  PyObject* description;
  /// What the plugin has prepared: null until it has been asked, and None if it has declined.
  PyObject* evaluator;
  /// For each leaf, its place among the variables of a frame, or -1 for a global. Null until it is needed.
  int* places;
};

inline bool isDue(RegionObject& region) {
  const int64_t rests = observe(region.rests);
  if (rests <= 0) return true;
  publish(region.rests, rests - 1);
  return false;
}

/// The region that a constant describes. Null with no error if it describes none.
PyObject* makeRegion(PyObject* constant);

} // namespace hasten::runtime
