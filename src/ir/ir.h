// Hasten's one IR: SSA with block parameters. An instruction that can fail carries a side edge, so
// straight-line code with checks stays one block. docs/ir.md describes the stages and the text form.
#pragma once

#include "ir/constants.h"
#include "ir/ops.h"
#include "ir/range.h"
#include "support/id.h"
#include "support/report.h"
#include "support/small_list.h"

#include <array>
#include <llvm/ADT/ArrayRef.h>
#include <map>

namespace hasten::ir {

using ValueId = Id<struct ValueTag>;
using BlockId = Id<struct BlockTag>;
using LocalId = Id<struct LocalTag>;
using LocationId = Id<struct LocationTag>;
using FunctionId = Id<struct FunctionTag>;
using ExternId = Id<struct ExternTag>;
using LayoutId = Id<struct LayoutTag>;
using StaticId = Id<struct StaticTag>;
using SiteId = Id<struct SiteTag>;

/// How a value is held.
enum class Rep : uint8_t {
  Bool,
  Int, ///< An unbounded int whose width is not chosen yet. Narrowing replaces it with one of the next three.
  I64,
  I128,
  Tagged, ///< Any int, in one word: see runtime/abi.h.
  F64,
  Object, ///< A PyObject*, or null.
  Native, ///< Memory that CPython never sees, or null.
};

inline bool isInteger(Rep rep) { return rep >= Rep::Int && rep <= Rep::Tagged; }
inline bool isCounted(Rep rep) { return rep == Rep::Tagged || rep == Rep::Object || rep == Rep::Native; }

struct Value {
  Rep rep = Rep::Object;
  /// For integers, holds every value that it can have.
  Range range;
  bool operator==(const Value&) const = default;
};

using ValueList = SmallList<ValueId, 4>;

struct Edge {
  BlockId target;
  ValueList arguments;
};

/// True for the ops that a backend rematerializes at each use.
inline bool isConstant(Op op) {
  return op == Op::Constant || op == Op::Null || op == Op::IntConstant || op == Op::FloatConstant ||
         op == Op::BoolConstant;
}

constexpr int64_t kBranchOdds = 10000;

struct Inst {
  Op op = Op::Unreachable;
  ValueList results;
  ValueList operands;
  int64_t imm = 0;
  int64_t imm2 = 0;
  SmallList<Edge, 1> edges;
  /// Set in lowered code only; afterwards positions live in Sites.
  LocationId location;

  ValueId result() const { return results.front(); }
  Wide wideImmediate() const { return (Wide{imm2} << 64) | static_cast<uint64_t>(imm); }
  void setWideImmediate(Wide value) {
    imm = static_cast<int64_t>(value);
    imm2 = static_cast<int64_t>(value >> 64);
  }
};

struct Block {
  ValueList params;
  /// The last one, and only that, is a terminator.
  std::vector<Inst> insts;
  /// Runs only on the way to an exception or to the general body.
  bool cold = false;
};

/// A variable of lowered code.
struct Local {
  enum class Kind : uint8_t {
    Variable,  ///< Named by the user.
    Cell,      ///< Named by the user and captured by a nested scope.
    Free,      ///< Captured from an enclosing scope. These are in the order of `co_freevars`.
    Temporary, ///< Carries an expression's value across blocks. Bound wherever it is loaded.
    Iterator,  ///< The iterator of a `for`. Lowering clears it on every way out of the loop.
  };
  std::string name;
  Kind kind = Kind::Variable;
};

/// What a traceback says of an instruction.
struct Location {
  Span span;
  /// The name of the frame: the function's, or `<listcomp>` and the like within an inlined scope.
  ConstantId scope;
  /// Lowered code only: it evaluates or stores an annotation or a type alias that merely mentions classes.
  bool inAnnotation = false;
  auto operator<=>(const Location&) const = default;
};

/// What a function's decorators ask of the backend.
struct Directives {
  enum class Inlining : uint8_t { Default, Always, Never };
  /// 0 to 3. It replaces the program's level.
  std::optional<int> optLevel;
  Inlining inlining = Inlining::Default;
  /// Its float arithmetic may be reassociated.
  bool fastmath = false;
  /// A call runs it on each thread of a team. It has no results, and stores no reference into native memory.
  bool parallel = false;
  /// Its checks are not to move out of their loops.
  bool pinsChecks = false;
  /// It gets a second copy for processors that have all of these, as Linux names them, with spaces between.
  std::string features;
};

struct Function {
  std::string name;
  Table<ValueId, Value> values;
  /// The first block's parameters are the function's, and no edge leads to it.
  Table<BlockId, Block> blocks;
  std::vector<Value> results;
  /// The Python variables that some values were assigned to. Only a reader of generated code needs them.
  std::map<ValueId, std::string> names;

  // Lowered functions only. They have no block parameters: the first locals hold the arguments on entry.
  Table<LocalId, Local> locals;
  Table<LocationId, Location> locations;

  /// The references that a call hands over; the other parameters are borrowed.
  ValueList ownedParams;
  uint32_t pinCount = 0;
  /// Worth optimizing: it has typed code that loops or recursion reach.
  bool hot = false;
  Directives directives;
  /// For a fast body, the general one. That has the same signature and pins, and runs only by `transfer`.
  FunctionId general;

  static constexpr BlockId kEntry{0};
  const ValueList& params() const { return blocks[kEntry].params; }
  Rep repOf(ValueId value) const { return values[value].rep; }
  Range rangeOf(ValueId value) const { return values[value].range; }
};

/// How a slot of native memory is held. Bool takes a byte; U8 and I32 load as i64, and U64 as i128.
enum class Storage : uint8_t { Bool, U8, I32, I64, U64, Tagged, F64, Object, Native };

/// What a load gives, once ints have widths.
inline Rep repOfStorage(Storage storage) {
  constexpr std::array kReps = {Rep::Bool,   Rep::I64, Rep::I64,    Rep::I64,   Rep::I128,
                                Rep::Tagged, Rep::F64, Rep::Object, Rep::Native};
  return kReps[static_cast<size_t>(storage)];
}

/// How a number is held in an array.
enum class Element : uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64 };

inline Rep repOfElement(Element element) {
  if (element == Element::Bool || element >= Element::F32)
    return element == Element::Bool ? Rep::Bool : Rep::F64;
  return element == Element::U64 ? Rep::I128 : Rep::I64;
}

/// The elements of a list, or the fields of a struct. Values of different layouts never share memory.
struct Layout {
  /// A struct is a list of exactly one element, zeroed at birth. Only list.new, list.load, list.take and
  /// list.init apply to it. A Cyclic one can be part of a cycle, and holds no object with a finalizer.
  /// A CyclicList is a list of which the same is true. Making either may run the collector, which reads
  /// every element of the lists that they reach.
  /// A Table is a list that releases its first element first, as the inside of a dict or set has to.
  enum class Shape : uint8_t { List, Struct, Table, Cyclic, CyclicList };
  std::vector<Storage> columns;
  Shape shape = Shape::List;
  bool isList() const { return shape != Shape::Struct && shape != Shape::Cyclic; }
  auto operator<=>(const Layout&) const = default;
};

/// A C function of the runtime. runtime/abi.h gives the calling convention.
struct Extern {
  enum class Effects : uint8_t {
    Pure,   ///< Depends only on its arguments, which are immutable.
    Opaque, ///< May run Python code or touch objects, but not native memory.
    Native, ///< May also read, write or resize the native lists that it is given.
    Warns,  ///< Opaque, but the Python code only handles a warning, and is taken to leave arrays alone.
  };
  std::string symbol;
  std::vector<Rep> params;
  std::optional<Value> result;
  Effects effects = Effects::Opaque;
  bool fails = false;
  /// Takes the HastenThread* before its other parameters.
  bool takesThread = false;
  /// Takes over the reference of its first argument, even when it fails.
  bool consumesFirst = false;
  /// For a function of a device's firmware: its C types, as in "iI:f", with the result's after the colon.
  /// `i u I U` are ints of 32 and 64 bits and `p` is a pointer or size, each an I64 here. `b` is a bool, `f`
  /// a double and `n` no result. A first `r` is the address that a struct is returned through.
  std::string firmwareSignature;
};

/// A place that can appear in a traceback.
struct Site {
  /// The index of the source module.
  uint32_t module = 0;
  Location location;
  /// When set, reaching the site raises this builtin exception class with this message.
  ConstantId error;
  ConstantId message;
  auto operator<=>(const Site&) const = default;
};

/// Where Python enters native code: the prologue of a source function or module.
struct Entry {
  uint32_t sourceFunction = 0;
  /// () -> (bool, object): false is a miss, and the bytecode runs. Absent for a module body that stays
  /// bytecode, whose prologue only tells the runtime about the module's dict.
  FunctionId function;
  /// It can reach native recursion, so it runs on a stack large enough for any recursion limit.
  bool deepStack = false;
};

/// A parameter or the result of a C function.
struct CValue {
  /// An address is an I64.
  Element element = Element::I64;
  /// For an address, its type in C, as in "const double*".
  std::string pointerType;
  std::string name;
};

/// Where C enters a library. Its wrapper calls `hasten_enter_library`, the function and
/// `hasten_leave_library`, and gives zero if either of the first two fails. See runtime/standalone.h.
struct Export {
  std::string symbol;
  /// It has a bool, i64, i128 or f64 for each CValue, and the C type can hold its result.
  FunctionId function;
  std::vector<CValue> params;
  std::optional<CValue> result;
};

struct Module {
  ConstantPool constants;
  Table<FunctionId, Function> functions;
  Table<ExternId, Extern> externs;
  Table<LayoutId, Layout> layouts;
  Table<StaticId, Storage> statics;
  Table<SiteId, Site> sites;
  std::vector<Entry> entries;
  std::vector<Export> exports;
  /// Builtin constants that the code assumes nobody has replaced. Each entry from Python checks that.
  std::vector<ConstantId> assumptions;
};

} // namespace hasten::ir
