// Sums blocks of elements in the order in which NumPy would sum the whole array, and so to the same bits.
#pragma once

#include "runtime/numpy/api.h"

namespace hasten::numpy {

class Summer {
public:
  /// The elements are those of an array of shape (any, `length`, `inner`) in C's order, and the middle axis
  /// is summed into `sums`. The dtype is float32, float64, or of 64-bit ints. False if NumPy's order is not
  /// known.
  bool start(int64_t dtype, int64_t length, int64_t inner, char* sums, int64_t sumCount);
  /// Into how many parts the elements can be cut without changing the order of any sum.
  int64_t mostParts() const;
  /// `count` is a power of two.
  int64_t startOfPart(int number, int count) const;
  /// Takes on the elements from `first` to `end` of another. A part of a lone sum goes into `total`.
  void startPart(const Summer& whole, int64_t first, int64_t end, char* total);
  /// Given those totals, `step` bytes apart.
  void joinParts(const char* totals, int64_t step, int count);

  /// The length that the next block has to have, given one that would suit the arrays.
  int64_t nextLength(int64_t wanted);
  void take(const char* block, int64_t count);
  /// Makes the sums means.
  void divide();

private:
  template <typename Number>
  void takeNumbers(const Number* block, int64_t count);

  /// A range that was split, and whose right half is still to come or under way.
  struct Split {
    int64_t rightLength;
    bool hasLeft;
    double left;
  };

  int64_t dtype_, length_, inner_, sumCount_;
  char* sums_;
  int64_t done_;
  /// The range that comes next within a long run.
  int64_t pending_;
  int depth_;
  Split splits_[64];
};

} // namespace hasten::numpy
