// The specializer's lattice. A type is a union with at most one member of each kind.
#pragma once

#include "ir/ir.h"
#include "specialize/id_set.h"

#include <bit>

namespace hasten::specialize {

using ClassId = Id<struct ClassTag>;

/// A union's tag holds one of these at run time, so widening a union never changes its tag.
enum class Kind : uint8_t {
  Nothing, ///< An unbound variable.
  None,
  Bool,
  Int,
  Float,
  Char, ///< A str of one code point, held as that number.
  Str,
  Bytes,
  Object, ///< Any Python object at all, even one that another kind could describe.
  Known,
  Tuple,
  Record, ///< An immutable value that the prelude defines, such as a range or a loop's cursor.
  List,
  ByteArray,
  Dict, ///< These three are structs whose fields and methods the prelude defines.
  Set,
  Handle,
  Struct,    ///< A native instance of one of the user's classes.
  Closure,   ///< A function that has no Python object. Its fields are what it captures.
  Generator, ///< Its fields are the variables of its frame while it is suspended.
};
constexpr Kind kLastKind = Kind::Generator;

class Kinds {
public:
  constexpr Kinds() = default;
  constexpr Kinds(Kind kind) : bits_(1U << static_cast<unsigned>(kind)) {}
  constexpr Kinds(std::initializer_list<Kind> kinds) {
    for (const Kind kind : kinds) bits_ |= Kinds(kind).bits_;
  }
  static constexpr Kinds all() { return fromBits((2U << static_cast<unsigned>(kLastKind)) - 1); }

  constexpr Kinds operator|(Kinds other) const { return fromBits(bits_ | other.bits_); }
  constexpr Kinds operator&(Kinds other) const { return fromBits(bits_ & other.bits_); }
  constexpr Kinds operator-(Kinds other) const { return fromBits(bits_ & ~other.bits_); }
  constexpr auto operator<=>(const Kinds&) const = default;
  constexpr bool empty() const { return bits_ == 0; }
  constexpr int count() const { return std::popcount(bits_); }
  constexpr bool any(Kinds other) const { return (bits_ & other.bits_) != 0; }
  constexpr bool within(Kinds other) const { return (*this - other).empty(); }
  constexpr Kind first() const { return static_cast<Kind>(std::countr_zero(bits_)); }
  constexpr unsigned bits() const { return bits_; }

  // A set is its own iterator.
  constexpr Kinds begin() const { return *this; }
  static constexpr Kinds end() { return {}; }
  constexpr Kind operator*() const { return first(); }
  constexpr void operator++() { bits_ &= bits_ - 1; }

private:
  static constexpr Kinds fromBits(unsigned bits) {
    Kinds kinds;
    kinds.bits_ = bits;
    return kinds;
  }
  uint32_t bits_ = 0;
};

constexpr Kinds kNumbers{Kind::Bool, Kind::Int, Kind::Float};
constexpr Kinds kSequences{Kind::List, Kind::ByteArray};
constexpr Kinds kLibraryStructs{Kind::Dict, Kind::Set, Kind::Handle};
/// One flow class of these can have members of several classes or functions, which a field tells apart.
constexpr Kinds kClassed{Kind::Struct, Kind::Closure, Kind::Generator};
constexpr Kinds kNatives = kSequences | kLibraryStructs | kClassed;
constexpr Kinds kAggregates{Kind::Tuple, Kind::Record};
/// The kinds that an exact type test can recover from an object.
constexpr Kinds kUnboxable{Kind::None, Kind::Bool, Kind::Int,  Kind::Float,
                           Kind::Char, Kind::Str,  Kind::Bytes};

/// The prelude's name for a kind, as in `is_a(x, "int bool")`.
std::string_view nameOf(Kind kind);
Kinds kindsNamed(std::string_view names);

/// The SourceFunctionIds of class bodies or of functions.
using ClassSet = IdSet;

/// A callable or module that the compiler can name.
struct Known {
  enum class What : uint8_t {
    Unknown,
    Function, ///< `id` is a SourceFunctionId, of the project or the prelude.
    Module,   ///< `id` is a SourceModuleId.
    Class,    ///< `id` is the SourceFunctionId of a plain class's body.
    Builtin,  ///< `id` is a Builtin constant.
    Member,   ///< A member of an enum. `id` is its number in Classes.
    Several,  ///< One of `choices`, none of which is a module.
  };
  /// How far a guess at an Object member can be relied on.
  enum class Trust : uint8_t {
    Certain,
    Likely, ///< Only code outside the project can have replaced it.
    Guess,
  };
  What what = What::Unknown;
  Trust trust = Trust::Certain;
  uint32_t id = 0;
  IdSet choices;

  /// Nothing if no test at run time could tell them apart, or there would be too many.
  static std::optional<Known> either(const Known& a, const Known& b);
  /// Itself, or its choices.
  std::vector<Known> each() const;

  explicit operator bool() const { return what != What::Unknown; }
  bool operator==(const Known&) const = default;
};

struct Type;

/// The items of a tuple or record.
struct Aggregate {
  /// Absent for one that has no identity, such as a tuple that only carries values within the prelude.
  ClassId origin;
  /// A record's name, or the Code constant of a named tuple's class.
  ir::ConstantId name;
  /// Equal lists of items share their storage, so types copy and compare cheaply.
  const std::vector<Type>* shared = nullptr;

  static Aggregate of(std::vector<Type> items, ClassId origin = {}, ir::ConstantId name = {});
  const std::vector<Type>& items() const { return *shared; }
  bool operator==(const Aggregate&) const = default;
};

/// The default has no members: it is the type of code that never runs. Fields of absent kinds stay empty.
struct Type {
  Kinds kinds;
  /// The value, if there is one member and it can have only that value. An int uses `ints` instead.
  ir::ConstantId constant;
  /// The Known member, or a guess at the Object member. A type never has both kinds.
  Known known;
  /// Set while the Object member is plain data: see plain_data.cpp.
  ClassId data;
  /// The type code of the Object member, if that is a buffer of numbers: see prelude/buffers.py.
  char buffer = 0;
  /// The Object member has taken over from records of different names. It takes any that cannot escape too,
  /// or a type that kept meeting them would never settle.
  bool takesRecords = false;
  std::array<ClassId, kNatives.count()> natives;
  std::array<ClassSet, kClassed.count()> classSets;
  ir::Range ints = ir::Range::none();
  /// The Float member is never below zero. That keeps `(x * x + y * y) ** 0.5` from being a complex.
  bool notNegative = false;
  Aggregate tuple;
  Aggregate record;
  /// The fields of a Struct member that is held as them. Its `name` is a tuple of theirs.
  Aggregate instance;

  /// For kinds that need no details. An Int gets every value.
  static Type of(Kinds kinds);
  static Type ofInts(ir::Range range);
  static Type ofKnown(Known known);
  static Type ofNative(Kind kind, ClassId id);
  static Type ofAggregate(Kind kind, Aggregate aggregate);

  bool empty() const { return kinds.empty(); }
  bool is(Kind kind) const { return kinds == Kinds(kind); }
  bool has(Kinds some) const { return kinds.any(some); }
  bool isUnion() const { return kinds.count() > 1; }
  Kind kind() const { return kinds.first(); }
  /// True if it may be a Python object that is not plain data.
  bool isOpaque() const { return has(Kind::Known) || (has(Kind::Object) && !data); }
  bool isValueInstance() const { return is(Kind::Struct) && instance.shared; }
  /// The members that are held as the parts of their items.
  Kinds flattened() const { return (kinds & kAggregates) | (instance.shared ? Kind::Struct : Kinds()); }
  const Aggregate& aggregate(Kind kind) const { return this->*aggregateField(kind); }
  Aggregate& aggregate(Kind kind) { return this->*aggregateField(kind); }
  /// The flow class of the member of one of kNatives.
  ClassId native(Kind kind) const { return natives[placeIn(kNatives, kind)]; }
  ClassId& native(Kind kind) { return natives[placeIn(kNatives, kind)]; }
  ClassId native() const { return native(kind()); }
  /// What the member of one of kClassed may be an instance of.
  ClassSet classes(Kind kind) const { return classSets[placeIn(kClassed, kind)]; }
  ClassSet& classes(Kind kind) { return classSets[placeIn(kClassed, kind)]; }
  /// For a type of one member. Empty for the other kinds.
  ClassSet classes() const { return has(kClassed) ? classes(kind()) : ClassSet(); }
  bool operator==(const Type&) const = default;

  /// Only the members of these kinds.
  Type only(Kinds keep) const;
  /// True if it, or an item of one of its aggregates, has a member of these kinds.
  bool contains(Kinds some) const;
  /// How deeply aggregates of these kinds are nested in it.
  unsigned depth(Kinds aggregates) const;

private:
  static constexpr Aggregate Type::* aggregateField(Kind kind) {
    if (kind == Kind::Struct) return &Type::instance;
    return kind == Kind::Tuple ? &Type::tuple : &Type::record;
  }
  static constexpr size_t placeIn(Kinds run, Kind kind) {
    return static_cast<size_t>(kind) - static_cast<size_t>(run.first());
  }
};

constexpr ir::Range kCodePoints{0, 0x10ffff};

/// A value is held as a flat list of IR values: a union's tag, then each member's parts in the order of
/// Kind. The parts of the members that it is not are zero or null.
llvm::SmallVector<ir::Value, 4> partsOf(const Type& type);
size_t partCount(const Type& type);
/// Where the parts of one member start, and how many there are.
std::pair<size_t, size_t> memberParts(const Type& type, Kind kind);

/// The narrowest slot that holds the part.
ir::Storage storageFor(const ir::Value& part);

/// A type, and the IR values that hold it in the code being emitted.
struct Val {
  Type type;
  ir::ValueList parts;

  ir::ValueId part() const { return parts.front(); }
  bool operator==(const Val&) const = default;

  Val member(Kind kind) const;
  /// The items of a lone tuple, record or value instance.
  std::vector<Val> items() const;
  static Val ofItems(llvm::ArrayRef<Val> items, Kind kind = Kind::Tuple, ClassId origin = {},
                     ir::ConstantId name = {});
};

} // namespace hasten::specialize
