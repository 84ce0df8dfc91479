// Along the last axis NumPy sums pairwise: it halves a run until at most 128 elements are left, and spreads
// those over eight totals. Along any other axis it adds row after row.
#include "runtime/numpy/sums.h"

#include "runtime/numpy/blocks.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace hasten::numpy {
namespace {

using runtime::Ref;

constexpr int64_t kLongestUnsplit = 128;
constexpr int64_t kLanes = 8;
/// Some versions of NumPy sum a longer run in pieces of this length.
constexpr int64_t kBufferLength = 8192;

int64_t leftHalf(int64_t count) { return count / 2 - count / 2 % kLanes; }

template <typename Number>
Number pairwise(const Number* numbers, int64_t count) {
  if (count > kLongestUnsplit) {
    const int64_t half = leftHalf(count);
    return pairwise(numbers, half) + pairwise(numbers + half, count - half);
  }
  Number total = 0;
  int64_t i = 0;
  if (count >= kLanes) {
    Number lanes[kLanes];
    std::copy_n(numbers, kLanes, lanes);
    for (i = kLanes; i + kLanes <= count; i += kLanes)
      for (int lane = 0; lane < kLanes; ++lane) lanes[lane] += numbers[i + lane];
    total = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
  }
  for (; i < count; ++i) total += numbers[i];
  return total;
}

template <typename Number>
Number inHalves(const char* numbers, int64_t step, int count) {
  if (count == 1) return *reinterpret_cast<const Number*>(numbers);
  const int half = count / 2;
  return inHalves<Number>(numbers, step, half) + inHalves<Number>(numbers + half * step, step, half);
}

/// Asks the NumPy at hand, with numbers whose sum shows the order.
bool sumsLongRunsWhole() {
  constexpr Py_ssize_t kCount = 3 * kBufferLength + 77;
  const Ref probe(newArray(kFloat64, 1, &kCount));
  if (!probe) return PyErr_Clear(), false;
  auto* numbers = reinterpret_cast<double*>(as<ArrayObject>(probe)->data);
  for (Py_ssize_t i = 0; i < kCount; ++i)
    numbers[i] = (i % 2 ? -1e6 : 1e6) + 1.0 / static_cast<double>(i + 1);
  const Ref sum(PyObject_CallMethod(probe, "sum", nullptr));
  return sum ? PyFloat_AsDouble(sum) == pairwise(numbers, kCount) : (PyErr_Clear(), false);
}

} // namespace

bool Summer::start(int64_t dtype, int64_t length, int64_t inner, char* sums, int64_t sumCount) {
  dtype_ = dtype, length_ = length, inner_ = inner, sums_ = sums, sumCount_ = sumCount;
  memset(sums, 0, sumCount * itemSize(dtype));
  if (dtype <= kUInt64 || inner > 1 || length <= kBufferLength) return true;
  enum Verdict { kUnknown, kWhole, kInPieces };
  static Verdict verdict;
  if (runtime::observe(verdict) == kUnknown)
    runtime::publish(verdict, sumsLongRunsWhole() ? kWhole : kInPieces);
  return runtime::observe(verdict) == kWhole;
}

int64_t Summer::mostParts() const { return sumCount_ == 1 ? length_ : sumCount_ / inner_; }

int64_t Summer::startOfPart(int number, int count) const {
  if (sumCount_ > 1) return mostParts() * number / count * length_ * inner_;
  int64_t first = 0, length = length_;
  for (int half = count / 2; half > 0; half /= 2) {
    const int64_t left = leftHalf(length);
    if (number & half) first += left;
    length = number & half ? length - left : left;
  }
  return first;
}

void Summer::startPart(const Summer& whole, int64_t first, int64_t end, char* total) {
  dtype_ = whole.dtype_, length_ = whole.length_, inner_ = whole.inner_, sums_ = whole.sums_;
  done_ = first, depth_ = 0;
  if (end - first < length_) {
    length_ = end - first, sums_ = total, done_ = 0;
    memset(total, 0, itemSize(dtype_));
  }
  pending_ = length_;
}

void Summer::joinParts(const char* totals, int64_t step, int count) {
  if (sumCount_ > 1) return;
  const auto join = [&]<typename Number>(Number* sum) { *sum = inHalves<Number>(totals, step, count); };
  if (dtype_ == kFloat64) return join(reinterpret_cast<double*>(sums_));
  if (dtype_ == kFloat32) return join(reinterpret_cast<float*>(sums_));
  join(reinterpret_cast<uint64_t*>(sums_));
}

int64_t Summer::nextLength(int64_t wanted) {
  if (inner_ > 1 || dtype_ <= kUInt64) return wanted;
  if (length_ <= kBlockLength) return std::max(length_, wanted - wanted % length_);
  for (; pending_ > kBlockLength; pending_ = leftHalf(pending_))
    splits_[depth_++] = {pending_ - leftHalf(pending_), false};
  return pending_;
}

template <typename Number>
void Summer::takeNumbers(const Number* block, int64_t count) {
  auto* sums = reinterpret_cast<Number*>(sums_);
  if (inner_ == 1 && length_ > kBlockLength && std::is_floating_point_v<Number>) {
    Number sum = pairwise(block, count);
    for (; depth_ > 0 && splits_[depth_ - 1].hasLeft; --depth_)
      sum = static_cast<Number>(splits_[depth_ - 1].left) + sum;
    pending_ = depth_ == 0 ? length_ : splits_[depth_ - 1].rightLength;
    if (depth_ == 0)
      sums[done_ / length_] += sum;
    else
      splits_[depth_ - 1] = {0, true, static_cast<double>(sum)};
  } else if (inner_ == 1) {
    Number* sum = sums + done_ / length_;
    for (int64_t i = 0, run = length_ - done_ % length_; i < count; i += run, run = length_)
      *sum++ += pairwise(block + i, std::min(run, count - i));
  } else {
    Number* row = sums + done_ / (length_ * inner_) * inner_;
    int64_t column = done_ % inner_, rowsLeft = length_ - done_ / inner_ % length_;
    for (int64_t i = 0; i < count; column = 0) {
      const int64_t run = std::min(inner_ - column, count - i);
      for (int64_t k = 0; k < run; ++k) row[column + k] += block[i + k];
      i += run;
      if (--rowsLeft == 0) row += inner_, rowsLeft = length_;
    }
  }
  done_ += count;
}

void Summer::take(const char* block, int64_t count) {
  if (dtype_ == kFloat64) return takeNumbers(reinterpret_cast<const double*>(block), count);
  if (dtype_ == kFloat32) return takeNumbers(reinterpret_cast<const float*>(block), count);
  takeNumbers(reinterpret_cast<const uint64_t*>(block), count);
}

void Summer::divide() {
  const auto divideEach = [&]<typename Float>(Float* sums) {
    for (int64_t i = 0; i < sumCount_; ++i)
      sums[i] = static_cast<Float>(sums[i] / static_cast<double>(length_));
  };
  dtype_ == kFloat64 ? divideEach(reinterpret_cast<double*>(sums_))
                     : divideEach(reinterpret_cast<float*>(sums_));
}

} // namespace hasten::numpy
