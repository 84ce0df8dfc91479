#include "runtime/numpy/blocks.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace hasten::numpy {
namespace {

/// A shorter row is cheaper to copy than to give a block of its own.
constexpr int64_t kShortestRow = 96;

template <size_t Size>
void copyEach(char* to, Py_ssize_t toStep, const char* from, Py_ssize_t fromStep, int64_t count) {
  if (fromStep == 0 && toStep == Size) {
    char element[Size];
    memcpy(element, from, Size);
    for (int64_t i = 0; i < count; ++i) memcpy(to + i * Size, element, Size);
    return;
  }
  for (int64_t i = 0; i < count; ++i) memcpy(to + i * toStep, from + i * fromStep, Size);
}

void copyRun(char* to, Py_ssize_t toStep, const char* from, Py_ssize_t fromStep, int64_t count,
             int64_t size) {
  if (toStep == size && fromStep == size && count > 8) return void(memcpy(to, from, count * size));
  switch (size) {
  case 1: return copyEach<1>(to, toStep, from, fromStep, count);
  case 2: return copyEach<2>(to, toStep, from, fromStep, count);
  case 4: return copyEach<4>(to, toStep, from, fromStep, count);
  case 8: return copyEach<8>(to, toStep, from, fromStep, count);
  default: return copyEach<16>(to, toStep, from, fromStep, count);
  }
}

/// Its stride along an axis of a shape that it is broadcast to.
Py_ssize_t strideAlong(const Axes& axes, int axis, int rank) {
  const int own = axis - (rank - axes.rank);
  return own < 0 || axes.shape[own] == 1 ? 0 : axes.strides[own];
}

std::pair<const char*, const char*> boundsOf(const Operand& operand) {
  std::pair<const char*, const char*> bounds{operand.data, operand.data + operand.itemSize};
  for (int axis = 0; axis < operand.axes.rank; ++axis) {
    const Py_ssize_t reach = operand.axes.strides[axis] * (operand.axes.shape[axis] - 1);
    (reach < 0 ? bounds.first : bounds.second) += reach;
  }
  return bounds;
}

} // namespace

void Walk::start(const Axes& shape, bool isReversed, Operand* const* operands, int count) {
  rank_ = 0;
  total_ = sizeOf(shape);
  done_ = 0;
  for (int i = 0; i < shape.rank; ++i) {
    const int axis = isReversed ? shape.rank - 1 - i : i;
    const Py_ssize_t extent = shape.shape[axis];
    if (extent == 1 && (rank_ > 0 || i + 1 < shape.rank)) continue;
    const bool continues =
        rank_ > 0 && std::all_of(operands, operands + count, [&](const Operand* operand) {
          return operand->steps[rank_ - 1] == strideAlong(operand->axes, axis, shape.rank) * extent;
        });
    if (!continues) index_[rank_] = 0, shape_[rank_++] = 1;
    shape_[rank_ - 1] *= extent;
    for (int k = 0; k < count; ++k)
      operands[k]->steps[rank_ - 1] = strideAlong(operands[k]->axes, axis, shape.rank);
  }
}

void Walk::startAt(const Walk& other, int64_t first) {
  rank_ = other.rank_, total_ = other.total_, done_ = 0;
  for (int axis = 0; axis < rank_; ++axis) shape_[axis] = other.shape_[axis], index_[axis] = 0;
  advance(first);
}

int64_t Walk::goodLength() const {
  return std::min(kBlockLength, shape_[rank_ - 1] < kShortestRow ? total_ - done_ : restOfRow());
}

void Walk::advance(int64_t count) {
  done_ += count;
  for (int axis = rank_ - 1; axis >= 0 && count > 0; --axis) {
    const int64_t sum = index_[axis] + count;
    count = sum < shape_[axis] ? 0 : sum == shape_[axis] ? 1 : sum / shape_[axis];
    index_[axis] = sum - count * shape_[axis];
  }
}

char* Walk::current(const Operand& operand, const Py_ssize_t* index) const {
  char* address = operand.data;
  for (int axis = 0; axis < rank_; ++axis) address += index[axis] * operand.steps[axis];
  return address;
}

char* Walk::inPlace(const Operand& operand, int64_t count) const {
  // The elements that lie side by side from here on, as far as the axes so far tell.
  int64_t ahead = 1;
  Py_ssize_t span = 1;
  for (int axis = rank_ - 1; axis >= 0 && ahead < count && operand.steps[axis] == span * operand.itemSize;
       --axis) {
    ahead += (shape_[axis] - 1 - index_[axis]) * span;
    span *= shape_[axis];
  }
  return ahead >= count ? current(operand, index_) : nullptr;
}

char* Walk::repeated(const Operand& operand, int64_t count) const {
  return operand.steps[rank_ - 1] == 0 && count <= restOfRow() ? current(operand, index_) : nullptr;
}

template <typename Visit>
void Walk::forEachRun(const Operand& operand, int64_t count, Visit visit) const {
  const int last = rank_ - 1;
  Py_ssize_t index[kMostDimensions];
  std::copy_n(index_, rank_, index);
  char* address = current(operand, index);
  for (int64_t done = 0;;) {
    const int64_t run = std::min(count - done, shape_[last] - index[last]);
    visit(address, operand.steps[last], done, run);
    if ((done += run) == count) return;
    address -= index[last] * operand.steps[last];
    index[last] = 0;
    int axis = last - 1;
    for (; ++index[axis] == shape_[axis]; --axis) {
      address -= (shape_[axis] - 1) * operand.steps[axis];
      index[axis] = 0;
    }
    address += operand.steps[axis];
  }
}

void Walk::gather(const Operand& operand, int64_t count, char* block) const {
  const int64_t size = operand.itemSize;
  forEachRun(operand, count, [&](char* address, Py_ssize_t step, int64_t done, int64_t run) {
    copyRun(block + done * size, size, address, step, run, size);
  });
}

void Walk::scatter(const Operand& operand, int64_t count, char* block) const {
  const int64_t size = operand.itemSize;
  forEachRun(operand, count, [&](char* address, Py_ssize_t step, int64_t done, int64_t run) {
    copyRun(address, step, block + done * size, size, run, size);
  });
}

bool broadcast(Axes& shape, const Axes& axes) {
  if (const int added = axes.rank - shape.rank; added > 0) {
    std::copy_backward(shape.shape, shape.shape + shape.rank, shape.shape + axes.rank);
    std::fill_n(shape.shape, added, 1);
    shape.rank = axes.rank;
  }
  Py_ssize_t* extents = shape.shape + (shape.rank - axes.rank);
  for (int axis = 0; axis < axes.rank; ++axis) {
    if (extents[axis] == 1) extents[axis] = axes.shape[axis];
    if (axes.shape[axis] != 1 && axes.shape[axis] != extents[axis]) return false;
  }
  return true;
}

int64_t sizeOf(const Axes& axes) {
  int64_t size = 1;
  for (int axis = 0; axis < axes.rank; ++axis)
    if (__builtin_mul_overflow(size, axes.shape[axis], &size)) return -1;
  return size;
}

bool isOrdered(const Axes& axes, bool isReversed) {
  Py_ssize_t previous = -1;
  for (int axis = 0; axis < axes.rank; ++axis) {
    const Py_ssize_t stride = std::abs(axes.strides[axis]);
    if (axes.shape[axis] == 1 || stride == 0) continue;
    if (previous >= 0 && (stride > previous) != isReversed) return false;
    previous = stride;
  }
  return true;
}

bool hasStrideBelow(const Axes& axes, Py_ssize_t least) {
  for (int axis = 0; axis < axes.rank; ++axis)
    if (axes.shape[axis] > 1 && axes.strides[axis] < least) return true;
  return false;
}

bool repeatsElements(const Axes& axes) {
  for (int axis = 0; axis < axes.rank; ++axis)
    if (axes.shape[axis] > 1 && axes.strides[axis] == 0) return true;
  return false;
}

bool mayOverlap(const Operand& a, const Operand& b) {
  const auto [startOfA, endOfA] = boundsOf(a);
  const auto [startOfB, endOfB] = boundsOf(b);
  return startOfA < endOfB && startOfB < endOfA;
}

bool areSame(const Operand& a, const Operand& b) {
  if (a.data != b.data || a.itemSize != b.itemSize || a.axes.rank != b.axes.rank) return false;
  for (int axis = 0; axis < a.axes.rank; ++axis)
    if (a.axes.shape[axis] != b.axes.shape[axis] ||
        (a.axes.shape[axis] > 1 && a.axes.strides[axis] != b.axes.strides[axis]))
      return false;
  return true;
}

} // namespace hasten::numpy
