// Converts values to the parameters of ATen's operators. Each converter takes no more than the library's
// Python binding does, and passes the same. Whatever it declines is left to that binding.
#pragma once

#include "torch/lookups.h"
#include "torch/value.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace hasten::torch {

/// Hands out the arguments in turn.
class ArgumentReader {
public:
  explicit ArgumentReader(Arguments arguments) : arguments_(arguments) {}
  const Value& first() const { return *arguments_[0]; }
  const Value& next() { return *arguments_[position_++]; }
  Arguments rest() { return arguments_.subspan(std::exchange(position_, arguments_.size())); }
  /// Takes the next one only if it is None.
  bool skipNone() { return arguments_[position_]->object() == Py_None && ++position_; }

private:
  Arguments arguments_;
  size_t position_ = 0;
};

/// Gives the new tensor, or null if the arguments do not suit. It lets the operator's exceptions through.
using Invoker = Tensor* (*)(void* function, Arguments arguments);

/// Whether an operator may take long, or take one of autograd's locks, whose holder may be waiting for the
/// GIL.
inline bool mayWait(Arguments arguments) {
  constexpr int64_t kFewElements = 512;
  return std::ranges::any_of(arguments, [](const Value* value) {
    const Tensor* tensor = value->tensor();
    return tensor && (isTracked(*tensor) || elementsOf(*tensor) > kFewElements);
  });
}

template <class... Parameters>
Tensor* invoke(void* function, Arguments arguments) {
  ArgumentReader reader(arguments);
  const auto call = [&](Parameters&... parameters) -> Tensor* {
    if (!(parameters.read(reader) && ...)) return nullptr;
    const WithoutGil released(mayWait(arguments));
    return new Tensor(
        reinterpret_cast<Tensor (*)(decltype(parameters.get())...)>(function)(parameters.get()...));
  };
  std::tuple<Parameters...> parameters;
  return std::apply(call, parameters);
}

namespace parameter {

struct Input {
  const Tensor* tensor;
  bool read(ArgumentReader& reader) { return (tensor = reader.next().tensor()); }
  const Tensor& get() const { return *tensor; }
};

/// An operator's overload for a Scalar has another name in the graph than the one that Python's binding
/// calls.
struct UntrackedInput : Input {
  bool read(ArgumentReader& reader) { return Input::read(reader) && !isTracked(*tensor); }
};

/// Other ranks and dtypes have warnings that are given only once.
struct Matrix : Input {
  bool read(ArgumentReader& reader) { return Input::read(reader) && sizesOf(*tensor).size() == 2; }
};
struct Matrices : Input {
  bool read(ArgumentReader& reader) { return Input::read(reader) && sizesOf(*tensor).size() >= 2; }
};
struct Mask : Input {
  bool read(ArgumentReader& reader) { return Input::read(reader) && dtypeOf(*tensor) == Dtype::Bool; }
};

/// Has the sizes of the first argument, so that there is no warning of a broadcast.
struct Target : Input {
  bool read(ArgumentReader& reader) {
    return Input::read(reader) && std::ranges::equal(sizesOf(*tensor), sizesOf(*reader.first().tensor()));
  }
};

/// A tensor, or a number beside a float32 or float64 tensor. Python's binding makes a float64 tensor of it,
/// which the operator then converts. Rounding it here gives the same bits, and saves more than the operator
/// takes.
struct Operand : Input {
  Value number;
  bool read(ArgumentReader& reader) {
    const Value& value = reader.next();
    if ((tensor = value.tensor())) return true;
    const Dtype dtype = dtypeOf(*reader.first().tensor());
    if (!value.isNumber() || !isFloat32Or64(dtype)) return false;
    number.adopt(allocateTensor({}, dtype));
    tensor = number.tensor();
    void* data = const_cast<void*>(dataOf(*tensor));
    if (dtype == Dtype::Float32)
      *static_cast<float*>(data) = value.rounded<float>();
    else
      *static_cast<double*>(data) = value.rounded<double>();
    return true;
  }
};

/// A `std::optional<at::Tensor>`.
struct OptionalInput {
  const uint64_t* implementation = nullptr;
  bool isPresent = false;
  bool read(ArgumentReader& reader) {
    if (reader.skipNone()) return true;
    const Tensor* tensor = reader.next().tensor();
    if (tensor) *this = {.implementation = tensor->implementation, .isPresent = true};
    return tensor;
  }
  const OptionalInput& get() const { return *this; }
};

struct Number {
  Scalar scalar;
  bool read(ArgumentReader& reader) {
    const Value& value = reader.next();
    if (value.isFloat())
      scalar = {.tag = Scalar::Tag::Float, .bits = std::bit_cast<int64_t>(value.rounded<double>())};
    else if (const std::optional<int64_t> integer = value.asInt())
      scalar = {.tag = Scalar::Tag::Int, .bits = *integer};
    else
      return false;
    return true;
  }
  const Scalar& get() const { return scalar; }
};

struct OptionalNumber {
  std::optional<Scalar> scalar;
  bool read(ArgumentReader& reader) {
    if (reader.skipNone()) return true;
    Number number;
    if (number.read(reader)) scalar = number.scalar;
    return scalar.has_value();
  }
  const std::optional<Scalar>& get() const { return scalar; }
};

/// A very negative SymInt is a pointer.
inline bool fitsSymInt(std::optional<int64_t> value) { return value && *value > -(int64_t{1} << 62); }

struct Int {
  int64_t value;
  bool read(ArgumentReader& reader) {
    const std::optional<int64_t> integer = reader.next().asInt();
    value = integer.value_or(0);
    return fitsSymInt(integer);
  }
  int64_t get() const { return value; }
};

/// A `c10::SymInt` has a destructor, so it is passed through memory.
struct SymInt : Int {
  int64_t& get() { return value; }
};

struct OptionalInt {
  std::optional<int64_t> value;
  bool read(ArgumentReader& reader) { return reader.skipNone() || (value = reader.next().asInt()); }
  std::optional<int64_t> get() const { return value; }
};

struct Float {
  double value;
  bool read(ArgumentReader& reader) {
    const Value& number = reader.next();
    if (number.isFloat()) value = number.rounded<double>();
    return number.isFloat();
  }
  double get() const { return value; }
};

struct Bool {
  bool value;
  bool read(ArgumentReader& reader) {
    PyObject* object = reader.next().object();
    value = object == Py_True;
    return value || object == Py_False;
  }
  bool get() const { return value; }
};

struct Text {
  std::string_view value;
  bool read(ArgumentReader& reader) {
    PyObject* object = reader.next().object();
    if (!object || !PyUnicode_CheckExact(object) || !PyUnicode_IS_ASCII(object)) return false;
    value = {static_cast<const char*>(PyUnicode_DATA(object)),
             static_cast<size_t>(PyUnicode_GET_LENGTH(object))};
    return true;
  }
  std::string_view get() const { return value; }
};

/// The numbers of `at::Reduction`.
struct Reduction : Text {
  bool read(ArgumentReader& reader) {
    return Text::read(reader) && (value == "none" || value == "mean" || value == "sum");
  }
  int64_t get() const { return value == "none" ? 0 : value == "mean" ? 1 : 2; }
};

/// A tuple or a `torch.Size` of ints.
struct Ints {
  std::array<int64_t, kMostArguments> values;
  size_t count = 0;

  bool append(std::optional<int64_t> value) {
    if (!fitsSymInt(value) || count == values.size()) return false;
    values[count++] = *value;
    return true;
  }
  bool appendAll(PyObject* tuple) {
    if (!tuple || !isTupleOrSize(tuple)) return false;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); ++i)
      if (!append(Value::exactInt(PyTuple_GET_ITEM(tuple, i)))) return false;
    return true;
  }
  bool read(ArgumentReader& reader) { return appendAll(reader.next().object()); }
  IntArray get() const { return {values.data(), count}; }
};

struct IntOrInts : Ints {
  bool read(ArgumentReader& reader) {
    const Value& value = reader.next();
    return append(value.asInt()) || appendAll(value.object());
  }
};

/// Passed as a `c10::OptionalArrayRef`.
struct Dims : IntOrInts {
  std::optional<IntArray> get() const { return Ints::get(); }
};

/// `x.view(2, 3)` or `x.view((2, 3))`.
struct SpreadInts : Ints {
  bool read(ArgumentReader& reader) {
    const Arguments rest = reader.rest();
    if (rest.size() == 1 && !rest[0]->asInt()) return appendAll(rest[0]->object());
    return std::ranges::all_of(rest, [&](const Value* value) { return append(value->asInt()); });
  }
};

/// The rest take no argument.
template <auto value>
struct Always {
  bool read(ArgumentReader&) { return true; }
  auto get() const { return value; }
};

struct One : Number {
  bool read(ArgumentReader&) {
    scalar.bits = 1;
    return true;
  }
};

/// No dtype, or no memory format.
struct Unspecified {
  bool read(ArgumentReader&) { return true; }
  std::optional<int8_t> get() const { return std::nullopt; }
};

} // namespace parameter
} // namespace hasten::torch
