// What the translator knows at one place in a function. StableHLO has no memory, so arrays and lists are
// cells of a heap that exists only here, and a store gives its cell a new value.
#pragma once

#include "backend/stablehlo/operations.h"
#include "ir/ir.h"
#include "support/refusal.h"

namespace hasten::stablehlo {

/// A refusal that unrolling a loop around the place might avoid.
class Unsettled : public Refusal {
public:
  using Refusal::Refusal;
};

/// Thrown where Python is sure to raise, or where no run can get.
struct PathFails {};

using CellId = Id<struct CellTag>;

/// One step from an array to a view of it.
struct ViewStep {
  enum class Kind : uint8_t { Window, Reshape, Transpose, Reverse };
  Kind kind = Kind::Window;
  /// The new shape, the order of the axes, or the reversed axes.
  std::vector<int64_t> numbers;
  Window window;
  bool operator==(const ViewStep&) const = default;
};

/// What a value of the IR holds. From `Number` on they are Python's values, for which the IR has handles.
struct Item {
  enum class Kind : uint8_t {
    Absent, ///< A null, or an object whose contents do not matter.
    Raw,    ///< A bool, int or float of the IR.
    Huge,   ///< A constant int past 64 bits. The text is its sign.
    Native, ///< A list or struct of the IR, in a cell.
    Number, ///< Python's bool, int or float.
    Scalar, ///< NumPy's.
    Array,  ///< A view of a cell.
    Text,
    Dtype, ///< The text is its name.
    None,
    Ellipsis,
    Slice,
    Tuple,
    List,
    Either, ///< The first of two items if the value is true, and otherwise the second.
  };
  Kind kind = Kind::Absent;
  Value value;
  CellId cell;
  std::vector<ViewStep> view;
  std::vector<Item> items;
  std::string text;

  static Item raw(Value value) { return {Kind::Raw, value}; }
  static Item number(Value value) { return {Kind::Number, value}; }
  bool is(Kind other) const { return kind == other; }
  bool isSequence() const { return is(Kind::Tuple) || is(Kind::List); }
  bool operator==(const Item&) const = default;
};

struct Cell {
  enum class Access : uint8_t {
    Own,
    Argument,
    Shared, ///< Another cell may stand for the same memory, so neither may change.
  };
  /// An array's one tensor, or the columns of a list's first element, then of its second, and so on.
  std::vector<Item> slots;
  int64_t length = 0;
  Access access = Access::Own;
  /// NumPy is sure to hold the array in C order.
  bool isDense = false;

  Value& tensor() { return slots[0].value; }
  bool operator==(const Cell&) const = default;
};

struct State {
  /// The blocks that control may go to next, each with its condition. None if the path has failed.
  std::map<ir::BlockId, Value> targets;
  /// False once a check has failed. Nothing else then matters, and no loop goes round.
  Value isValid;
  std::map<ir::ValueId, Item> values;
  /// The statics, and under an id of none the function's result.
  std::map<ir::StaticId, Item> statics;
  std::map<CellId, Cell> heap;

  Graph& graph() const { return isValid.graph(); }
  /// Unless every element is true, the call is left to Python. Throws PathFails if that is certain.
  void require(Value condition);
  CellId addCell(Cell cell);
  bool operator==(const State&) const = default;
};

/// Gives the value that stands for one from each of two states. Either may be null, if it does not matter
/// there.
using Combine = llvm::function_ref<Value(Value, Value)>;

/// Where two handles hold different types, a branch gives an `Either`. A loop throws Unsettled.
enum class Meeting : uint8_t { Branch, Loop };

struct Merged {
  State state;
  /// A handle of the second state was absent from its union in the first.
  bool gainsHandle = false;
};
Merged merge(const State& a, const State& b, Meeting meeting, Combine combine);

/// As in "a float64 array of shape (3,)".
std::string describe(const State& state, const Item& item);

} // namespace hasten::stablehlo
