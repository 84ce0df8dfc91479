#include "driver/gradients/arrays.h"

#include "driver/gradients/pullbacks.h"
#include "driver/gradients/walk.h"
#include "runtime/services.h"

#include <algorithm>
#include <memory>

namespace hasten::driver::gradients {

int64_t Axes::size() const {
  int64_t product = 1;
  for (int axis = 0; axis < rank; ++axis)
    if (__builtin_mul_overflow(product, shape[axis], &product) || product > INT64_MAX / 64) throw GiveUp();
  return product;
}

bool Axes::hasShapeOf(const Axes& other) const {
  for (int axis = 0; axis < rank; ++axis)
    if (shape[axis] != other.shape[axis]) return false;
  return rank == other.rank;
}

bool Axes::hasLayoutOf(const Axes& other) const {
  for (int axis = 0; axis < rank; ++axis)
    if (shape[axis] != 1 && strides[axis] != other.strides[axis]) return false;
  return hasShapeOf(other);
}

Axes Axes::dense(bool isFortran) const {
  Axes result = *this;
  int64_t stride = 1;
  for (int step = 0; step < rank; ++step) {
    const int axis = isFortran ? step : rank - 1 - step;
    result.strides[axis] = stride;
    stride *= shape[axis];
  }
  return result;
}

Axes Axes::with(int axis, int64_t extent, int64_t stride) const {
  Axes result = *this;
  std::copy(shape + axis, shape + rank, result.shape + axis + 1);
  std::copy(strides + axis, strides + rank, result.strides + axis + 1);
  result.shape[axis] = extent;
  result.strides[axis] = stride;
  ++result.rank;
  return result;
}

Node& Arrays::newNode() {
  Node& node = *new (arena_.allocate(sizeof(Node))) Node{};
  node.data = reinterpret_cast<char*>(&node.number);
  node.previous = static_cast<Node*>(std::exchange(last_, &node));
  return node;
}

Node& Arrays::newNumber(double value, bool isActive) {
  Node& node = newNode();
  node.number.real = value;
  node.isActive = isActive;
  return node;
}

Node& Arrays::newInteger(int64_t value) {
  Node& node = newNode();
  node.number.integer = value;
  node.dtype = numpy::kInt64;
  return node;
}

Node& Arrays::newFloats(const Axes& shape) {
  Node& node = newNode();
  node.data = reinterpret_cast<char*>(newBuffer(shape.size()));
  node.axes = shape.dense();
  node.rank = shape.rank;
  return node;
}

Node* Arrays::adopt(const py::Object& object, int dtype, int rank) {
  services::ArrayFacts facts{};
  if (!services::describeArray(object.get(), facts)) {
    if (rank != 0 || bool(PyFloat_Check(object.get())) != (dtype == numpy::kFloat64)) return nullptr;
    if (dtype == numpy::kFloat64) return &newNumber(PyFloat_AS_DOUBLE(object.get()), false);
    Node& node = newInteger(dtype == numpy::kBool ? 0 : object.toLong());
    if (dtype == numpy::kBool) *node.data = char(object.isTrue());
    node.dtype = dtype;
    return &node;
  }
  if (facts.dtype != dtype || facts.rank != rank) return nullptr;
  Node& node = newNode();
  node.data = facts.data;
  node.rank = rank;
  node.dtype = dtype;
  node.object = objects_.emplace_back(object).get();
  for (int axis = 0; axis < rank; ++axis) {
    node.axes.shape[axis] = facts.shape[axis];
    node.axes.strides[axis] = dtype == numpy::kBool ? facts.strides[axis] : facts.strides[axis] / 8;
  }
  return &node;
}

py::Object Arrays::objectOver(void* data, const Axes& axes, int dtype) {
  intptr_t strides[kMostAxes];
  for (int axis = 0; axis < axes.rank; ++axis) strides[axis] = axes.strides[axis] * numpy::itemSize(dtype);
  return py::Object::own(
      services::newArrayOver({static_cast<char*>(data), axes.rank, dtype, axes.shape, strides}));
}

py::Object Arrays::objectOf(const View& view) {
  Node& node = *view.node;
  char* data = node.data + (view.shift * numpy::itemSize(node.dtype));
  if (view.axes.rank == 0 && node.dtype == numpy::kFloat64)
    return py::Object::own(PyFloat_FromDouble(*view.floats()));
  if (view.axes.rank == 0) return py::integer(node.number.integer);
  if (view.shift != 0 || !view.axes.hasLayoutOf(node.whole().axes))
    return objectOver(data, view.axes, node.dtype);
  if (!node.object) node.object = objects_.emplace_back(objectOver(data, view.axes, node.dtype)).get();
  return py::Object::borrow(node.object);
}

std::span<View> Arrays::kept(std::span<const View> views) {
  auto* copy = static_cast<View*>(arena_.allocate(views.size_bytes()));
  return {copy, std::uninitialized_copy(views.begin(), views.end(), copy)};
}

double* Arrays::newBuffer(int64_t size) {
  // One that was given up lately is still in the processor's cache.
  constexpr ptrdiff_t kMostSearched = 8;
  for (auto spare = spare_.rbegin(); spare != spare_.rend() && spare - spare_.rbegin() < kMostSearched;
       ++spare)
    if (spare->second == size) {
      double* buffer = spare->first;
      spare_.erase(spare.base() - 1);
      return buffer;
    }
  return static_cast<double*>(arena_.allocate(size * sizeof(double)));
}

double* Arrays::newAdjoints(Node& node) {
  const Axes axes = node.whole().axes;
  if (!node.isArgument) return node.adjoints = newBuffer(axes.size());
  const py::Object array =
      py::Object::own(services::newFloatArray(axes.rank, axes.shape, !axes.hasLayoutOf(axes.dense())));
  services::ArrayFacts facts{};
  services::describeArray(array.get(), facts);
  node.adjointObject = objects_.emplace_back(array).get();
  return node.adjoints = reinterpret_cast<double*>(facts.data);
}

double* Arrays::zeroed(double* buffer, int64_t count) {
  static double zero = 0;
  if (count < Backlog::kShortestRow && !backlog.isWaiting())
    std::fill_n(buffer, count, 0.0);
  else
    copyFloats(backlog, {buffer, {{{count}, {1}}, 1}}, {&zero});
  return buffer;
}

double* Arrays::adjointsOf(Node& node) {
  if (node.adjoints) return node.adjoints;
  if (node.isView) return node.adjoints = adjointsOf(*node.operands[0].node) + node.operands[0].shift;
  const int64_t size = node.whole().axes.size();
  if (node.isArgument) return zeroed(newAdjoints(node), size);
  // Compiled code may add to those of an array that is neither active nor dense.
  int64_t before = 0;
  int64_t count = 1;
  for (int axis = 0; axis < node.rank && size > 0; ++axis) {
    const int64_t reach = (node.axes.shape[axis] - 1) * node.axes.strides[axis];
    before += std::max<int64_t>(-reach, 0);
    count += std::abs(reach);
  }
  return node.adjoints = zeroed(newBuffer(count), count) + before;
}

void Arrays::pullBackTo(const Node* node) {
  while (last_ != node) {
    Node& current = *static_cast<Node*>(last_);
    if (current.pullback && current.adjoints) {
      // The others also touch floats by themselves, or have NumPy do so.
      current.pullback == pullElementwise || current.pullback == pullSum ? backlog.open() : backlog.close();
      current.pullback(*this, current);
    }
    // A uniform node may point to the adjoint of a number.
    if (current.pullback && current.adjoints && !current.isUniform && current.rank > 0) {
      const auto [buffer, size] = spare_.emplace_back(current.adjoints, current.whole().axes.size());
      if (backlog.isWaiting()) backlog.discard(buffer, size);
    }
    // This also skips the nodes that the pullback has made.
    last_ = current.previous;
  }
  backlog.close();
}

void Arrays::clear() {
  last_ = nullptr;
  pending.clear();
  backlog.abandon();
  spare_.clear();
  objects_.clear();
  arena_.reset();
}

} // namespace hasten::driver::gradients
