// A StableHLO function while it is being made: typed values, and the operations and regions that give them.
#pragma once

#include <cstdint>
#include <deque>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hasten::stablehlo {

/// As NumPy describes one: a kind of 'b', 'i', 'u' or 'f', and a size in bytes.
struct Dtype {
  char kind = 'b';
  int size = 1;

  /// Throws Refusal for one that has no translation.
  static Dtype named(std::string_view name);
  std::string name() const;
  bool isBool() const { return kind == 'b'; }
  bool isFloat() const { return kind == 'f'; }
  bool isInt() const { return kind == 'i' || kind == 'u'; }
  /// The ends of an int's range, as far as an int64 reaches.
  int64_t lowest() const { return kind == 'i' ? INT64_MIN >> (64 - 8 * size) : 0; }
  int64_t highest() const { return size == 8 ? INT64_MAX : (int64_t{1} << (8 * size - (kind == 'i'))) - 1; }
  auto operator<=>(const Dtype&) const = default;
};

constexpr Dtype kBool{'b', 1}, kInt64{'i', 8}, kUInt64{'u', 8}, kFloat64{'f', 8};

using Shape = std::vector<int64_t>;
using Axes = std::vector<int64_t>;

int64_t sizeOf(const Shape& shape);
/// As in "1, 2".
std::string listed(const std::vector<int64_t>& numbers);

struct Type {
  Dtype dtype;
  Shape shape;

  std::string text() const;
  bool operator==(const Type&) const = default;
};

class Graph;
struct Operation;

struct Node {
  Graph* graph = nullptr;
  /// Values are numbered in the order that they are made.
  size_t number = 0;
  Type type;
  /// A constant scalar's value: an int or bool itself, or the bits of a double.
  std::optional<int64_t> bits;
  const Operation* maker = nullptr;
  /// It comes from a float product, which XLA might fuse with an addition.
  bool isProduct = false;
  /// It is 1.0, though XLA cannot tell.
  bool isOpaqueOne = false;
};

class Value {
public:
  Value() = default;
  explicit Value(const Node& node) : node_(&node) {}

  explicit operator bool() const { return node_ != nullptr; }
  const Node* operator->() const { return node_; }
  bool operator==(const Value&) const = default;

  Graph& graph() const { return *node_->graph; }
  Dtype dtype() const { return node_->type.dtype; }
  const Shape& shape() const { return node_->type.shape; }
  int64_t rank() const { return std::ssize(shape()); }
  /// The value of a constant int or bool.
  std::optional<int64_t> integer() const { return dtype().isFloat() ? std::nullopt : node_->bits; }
  /// The value of any constant.
  std::optional<double> real() const;

private:
  const Node* node_ = nullptr;
};

using Values = std::vector<Value>;

struct Region {
  std::vector<const Operation*> operations;
  Values results;
};

struct Operation {
  enum class Form : uint8_t {
    OneType, ///< `name %a, %b suffix : T`
    Typed,   ///< `name %a, %b suffix : (A, B) -> T`
    Generic, ///< `"name"(%a, %b) suffix : (A, B) -> T`
    Client,  ///< `name %a : T -> T`, of the CHLO dialect.
    Reduce,  ///< `name(%a init: %b) suffix : (A, B) -> T`
    If,      ///< Its regions are the two arms.
    While,   ///< Its regions are the condition and the body, which share `parameters`.
  };
  Form form = Form::Typed;
  std::string name;
  Values operands;
  std::string suffix;
  Values results;
  Values parameters;
  std::vector<Region> regions;
};

class Graph {
public:
  Graph() = default;
  Graph(const Graph&) = delete;

  /// A value that no operation gives yet.
  Value fresh(Type type);
  /// Constant scalars. Equal ones are the same Value.
  Value integer(int64_t value, Dtype dtype = kInt64);
  Value real(double value, Dtype dtype = kFloat64);
  Value truth(bool value) { return integer(value, kBool); }

  /// Appends the operation to the current region.
  void append(Operation operation);
  /// The same, with one new result.
  Value append(Operation operation, Type type);
  /// The same value, which XLA cannot fuse with an addition.
  Value rounded(Value x);
  void appendAll(const Region& region);
  /// Has `write` append to the region.
  void within(Region& region, llvm::function_ref<void()> write);

  size_t valueCount() const { return nodes_.size(); }

private:
  Value constant(Dtype dtype, int64_t bits);

  std::deque<Node> nodes_;
  std::deque<Operation> operations_;
  std::map<std::pair<Dtype, int64_t>, Value> constants_;
  std::map<Dtype, Value> opaqueOnes_;
  Region* current_ = nullptr;
};

/// The text of a function named `main`, without the operations that its results do not need.
std::string printMain(const Values& parameters, const Region& body);

} // namespace hasten::stablehlo
