// Flow classes, and the joins that merge them.
//
// Containers that meet in a variable or slot belong to one class, which has one layout. A class escapes
// when a member can reach CPython, and from then on its members are born as Python objects.
#pragma once

#include "specialize/budget.h"
#include "specialize/type.h"
#include "specialize/worklist.h"

#include <deque>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace hasten::specialize {

/// A place in the user's source: a lowered instruction or, without one, a function's boundary.
struct Place {
  SourceFunctionId function;
  const ir::Inst* inst = nullptr;
};

/// A type that only grows.
struct Fact {
  Type type;
  unsigned updates = 0;
  Readers readers;
};

/// Closures and generators of several functions can share a flow class, so their fields' names say whose.
inline std::string fieldOf(SourceFunctionId function, const std::string& name) {
  return name + " of " + std::to_string(function.index);
}

inline std::string argumentField(SourceFunctionId generator, size_t index) {
  return fieldOf(generator, "argument " + std::to_string(index));
}

struct Field {
  std::string name;
  Fact value;
  /// What it is given in an instance of each class. Unrelated classes often use one name for different
  /// things.
  std::map<uint32_t, Kinds> kinds;
};

/// Where the parts of a class's fields are.
struct Columns {
  std::vector<ir::Storage> storage;
  std::map<std::string, llvm::SmallVector<int64_t, 2>> ofField;
  /// The value of Flow::epoch for which this holds.
  uint64_t epoch = 0;
};

/// The `what` of views that have no object of their own.
constexpr std::string_view kViewOfArray = "view of an array";

struct FlowClass {
  /// What the user would call it: "list", "tuple", "zip". For kLibraryStructs, also the prefix of its models.
  std::string what;
  Kind kind = Kind::Nothing;
  Place birth;
  /// The instance whose code makes it.
  InstanceId maker;
  /// What a list holds.
  Fact elements;
  /// For structs, in the order first stored.
  std::deque<Field> fields;
  /// A one-shot iterator. It stays a record only while no variable or container holds it.
  bool lazy = false;
  /// Stands in for an escaped class while the prelude fills a list, which is then converted.
  bool scratch = false;
  /// A tuple that has met one of another length, with items of the same kind.
  bool ragged = false;
  /// Some members are the fields of a real object, which is the one that Python has to get back.
  bool isView = false;
  /// For instances: which others may share a function's instance with them, and so be merged.
  enum class Sharing : uint8_t { Any, SameClasses, SameContents };
  Sharing sharing = Sharing::Any;
  ir::LayoutId layout;
  Columns columns;

  /// For instances: when they stopped being held as their fields, as `escapeNumber` counts.
  std::optional<uint32_t> heapNumber;

  bool escaped = false;
  /// How many classes had escaped before it.
  uint32_t escapeNumber = 0;
  Place escapedAt;
  /// Completes "because it ...". Empty when the operation at that place is the cause.
  std::string escapeCause;

  ClassId parent;
  Readers readers;
};

class Flow {
public:
  Flow(const Program& program, Worklist& worklist)
      : budget(program), program_(program), worklist_(worklist) {}

  Budget budget;
  /// Where the code being specialized is. An escape is blamed on it.
  Place here;

  /// A pass sees only the escapes that came before it began, so that a list cannot turn into an object in
  /// the middle of the prelude's code. It is repeated if there have been more.
  uint32_t visibleEscapes = ~uint32_t{0};
  uint32_t escapeCount() const { return escapeCount_; }

  /// Changes whenever a type may read differently, or another instance is doing the reading.
  uint64_t epoch = 1;

  ClassId add(Kind kind, std::string what);
  ClassId root(ClassId id);
  FlowClass& operator[](ClassId id) { return classes_[root(id).index]; }
  const std::deque<FlowClass>& classes() const { return classes_; }

  // These count as reads by the current instance.
  bool escaped(ClassId id);
  bool isOnHeap(ClassId id);
  /// True if the class of a native member has, or of one inside an aggregate.
  bool hasEscaped(const Type& type);
  Type elements(ClassId id) { return read((*this)[id].elements); }
  /// Empty, if no instance is ever given the field.
  Type field(ClassId id, const std::string& name);
  /// The members of that type which an instance of one of these classes can have there.
  Kinds fieldKinds(ClassId id, const std::string& name, const ClassSet& classes);
  Type read(Fact& fact);
  /// The same type, given the merges and escapes so far.
  Type current(const Type& type);

  void escape(ClassId id, std::string_view cause);
  void moveToHeap(ClassId id);
  ClassId merge(ClassId a, ClassId b);
  /// Merges the classes that meet. With `widen`, ranges grow in leaps.
  Type join(const Type& a, const Type& b, bool widen = false);
  /// Joins `type` into the fact, and gives the result. Ranges of a fact that keeps changing are widened.
  Type grow(Fact& fact, const Type& type, bool mayWiden = true);
  /// Notes that a list of this class is given such an element.
  Type store(ClassId id, const Type& element);
  Type storeField(ClassId id, const std::string& name, const Type& value, const ClassSet& classes);
  /// Fields that no one class has together share columns.
  const Columns& columns(ClassId id);
  /// True if a member can be part of a cycle of natives of these kinds.
  bool reachesItself(ClassId id, Kinds through = kNatives);
  /// The native collector runs no finalizers, so a cycle that could hold an object is left to CPython's.
  /// True if a cycle that remains could hold a Known.
  bool escapeCyclesOfObjects();

  /// True if it has a record that stands for one of NumPy's objects.
  bool hasForeignRecord(const Type& type) const {
    return type.has(Kind::Record) && program_.constants[type.record.name].text.starts_with("numpy ");
  }
  /// True for those and for pointers, whose objects only keep memory alive. What follows never looks inside
  /// one.
  bool hasClosedRecord(const Type& type) const {
    return hasForeignRecord(type) ||
           (type.has(Kind::Record) && program_.constants[type.record.name].text.starts_with("pointer["));
  }
  /// True if letting go of such a value can run a finalizer.
  bool mayFinalize(const Type& type);
  /// True if the value, or anything inside it, can be of these kinds. Constants do not count.
  bool holds(const Type& type, Kinds kinds);
  /// True if `test` accepts the type, or any type inside it.
  bool anyWithin(const Type& type, llvm::function_ref<bool(const Type&)> test);

private:
  Field& fieldNamed(ClassId id, const std::string& name);
  /// Replaces some members with Object, which also takes over from Known.
  Type withObjectFor(const Type& type, Kinds members);
  std::optional<Aggregate> joinAggregates(const Aggregate& a, const Aggregate& b, bool widen);
  /// True if `test` accepts the type, or any type inside it by way of natives of these kinds.
  bool anyWithin(const Type& type, Kinds through, llvm::function_ref<bool(const Type&)> test);

  const Program& program_;
  Worklist& worklist_;
  std::deque<FlowClass> classes_;
  uint32_t escapeCount_ = 0;
};

} // namespace hasten::specialize
