// What a node of a region has given.
#pragma once

#include "torch/aten.h"

#include <array>
#include <utility>

namespace hasten::torch {

/// The operations that a fused loop rounds exactly as ATen does.
enum class Elementwise : uint8_t {
  None,
  Add,
  Subtract,
  ReversedSubtract,
  Multiply,
  Divide,
  /// `2 / x` is `x.reciprocal() * 2`, with two roundings.
  ReversedDivide,
  /// Only as `Square` or `Cube`.
  Power,
  Square,
  Cube,
  Negate,
  Absolute,
  Relu,
  Reciprocal,
};

/// The elements of a tensor that a fused loop can read or write.
struct Elements {
  std::span<const int64_t> sizes;
  Dtype dtype{};
  /// Null until it is computed.
  const void* data = nullptr;
};

/// A Python object, a tensor that has no object yet, or an elementwise operation that has been put off.
class Value {
public:
  struct Deferred {
    Elementwise operation = Elementwise::None;
    /// How many operations the whole tree has.
    int count = 0;
    /// The second is null for a unary operation.
    std::array<const Value*, 2> operands{};
    /// The sizes are those of some tensor in the tree.
    Elements result;
  };

  Value() = default;
  Value(const Value&) = delete;
  ~Value() { clear(); }

  /// Each takes what it is given, and says whether that is not null.
  bool adopt(PyObject* object) {
    object_ = object;
    tensor_ = object ? plainTensorIn(object) : nullptr;
    return object;
  }
  bool adopt(Tensor* tensor) {
    deferred_ = {};
    tensor_ = tensor;
    return tensor;
  }
  void defer(const Deferred& deferred) { deferred_ = deferred; }

  void clear() {
    Tensor* tensor = std::exchange(tensor_, nullptr);
    if (object_)
      Py_CLEAR(object_);
    else if (tensor)
      deleteTensor(tensor);
  }

  /// Null for a tensor that has not been wrapped.
  PyObject* object() const { return object_; }
  /// Borrowed, or null with an exception. The value must not be deferred.
  PyObject* wrapped() {
    if (!object_ && (object_ = wrapTensor(std::exchange(tensor_, nullptr)))) tensor_ = tensorInside(object_);
    return object_;
  }
  Tensor* tensor() const { return tensor_; }
  const Deferred* deferred() const { return deferred_.count != 0 ? &deferred_ : nullptr; }
  bool isTensor() const { return tensor_ || deferred(); }
  /// Null if a fused loop cannot read it.
  const Elements* elements() const;

  std::optional<int64_t> asInt() const { return exactInt(object_); }
  bool isFloat() const { return object_ && PyFloat_CheckExact(object_); }
  /// A bool is not one: ATen refuses it in some places.
  bool isNumber() const { return isFloat() || asInt(); }
  /// Rounds a number as ATen does when it meets a tensor of that type.
  template <class Element>
  Element rounded() const {
    return isFloat() ? static_cast<Element>(PyFloat_AS_DOUBLE(object_)) : static_cast<Element>(*asInt());
  }

  static std::optional<int64_t> exactInt(PyObject* object) {
    if (!object || !PyLong_CheckExact(object)) return std::nullopt;
    int overflow = 0;
    const int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow ? std::nullopt : std::optional(value);
  }

private:
  PyObject* object_ = nullptr;
  /// Inside `object_` if there is one, and otherwise owned.
  Tensor* tensor_ = nullptr;
  Deferred deferred_;
  /// It has no data until `elements` has found the tensor fusible.
  mutable Elements elements_;
};

/// An operation's arguments, in the order of its parameters and with its defaults.
using Arguments = std::span<Value* const>;
constexpr size_t kMostArguments = 10;

} // namespace hasten::torch
