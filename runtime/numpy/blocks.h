// Walks several arrays of one shape in step, and shows each as blocks of elements that lie side by side.
#pragma once

#include "runtime/numpy/api.h"

namespace hasten::numpy {

/// A few blocks fit the nearest caches, and the work between two blocks is small beside that on one.
constexpr int64_t kBlockLength = 2048;

struct Operand {
  char* data;
  int64_t itemSize;
  Axes axes;
  /// Its strides along the axes of the walk.
  Py_ssize_t steps[kMostDimensions];
};

class Walk {
public:
  /// Takes the operands' axes, which can be broadcast to `shape`, and merges those that it can.
  void start(const Axes& shape, bool isReversed, Operand* const* operands, int count);
  /// Goes the way of another, which has not moved, from this element on.
  void startAt(const Walk& other, int64_t first);

  int64_t total() const { return total_; }
  int64_t done() const { return done_; }
  int rank() const { return rank_; }
  /// The most elements that the next block should have. It ends with a row, unless rows are short.
  int64_t goodLength() const;
  void advance(int64_t count);

  /// Where the next elements are, if they lie side by side. Otherwise null.
  char* inPlace(const Operand& operand, int64_t count) const;
  /// The one element that all of the next are, if they are. Otherwise null.
  char* repeated(const Operand& operand, int64_t count) const;
  void gather(const Operand& operand, int64_t count, char* block) const;
  void scatter(const Operand& operand, int64_t count, char* block) const;

private:
  template <typename Visit>
  void forEachRun(const Operand& operand, int64_t count, Visit visit) const;
  char* current(const Operand& operand, const Py_ssize_t* index) const;
  int64_t restOfRow() const { return shape_[rank_ - 1] - index_[rank_ - 1]; }

  int rank_;
  Py_ssize_t shape_[kMostDimensions];
  Py_ssize_t index_[kMostDimensions];
  int64_t total_;
  int64_t done_;
};

/// Widens `shape` to take `axes` too. False if they cannot be broadcast together.
bool broadcast(Axes& shape, const Axes& axes);
/// -1 if it does not fit.
int64_t sizeOf(const Axes& axes);
/// True if no axis has a longer stride than one before it, or with `isReversed` if each has.
bool isOrdered(const Axes& axes, bool isReversed);
/// True if a stride that matters is below `least`.
bool hasStrideBelow(const Axes& axes, Py_ssize_t least);
bool repeatsElements(const Axes& axes);
bool mayOverlap(const Operand& a, const Operand& b);
/// True if the two have each element at the same address.
bool areSame(const Operand& a, const Operand& b);

} // namespace hasten::numpy
