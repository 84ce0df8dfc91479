// What the source alone promises of a class. CPython always makes the class itself.
#pragma once

#include "ir/constants.h"

#include <optional>
#include <set>

namespace hasten {

using SourceFunctionId = Id<struct SourceFunctionTag>;

/// An entry of a class's own `__dict__`.
struct ClassMember {
  enum class Kind : uint8_t {
    Unknown, ///< Anything or nothing, and it may change.
    Method,
    StaticMethod,
    ClassMethod,
    Property,
    CachedProperty, ///< `functools.cached_property`, under the name that it was defined with.
    Constant,
    Variable,  ///< It is not constant, or the project assigns it. None of its values is a descriptor.
    Generated, ///< Made by `@dataclass`, from the `fields` of the class that has this member.
    Derived,   ///< A comparison that `@total_ordering` makes from the `orderingRoot` of that class.
  };
  Kind kind = Kind::Unknown;
  /// A method, or the getter of a property. Aliases share one.
  SourceFunctionId function;
  ir::ConstantId constant;
  /// A Property may lack either.
  SourceFunctionId setter;
  SourceFunctionId deleter;
  /// A Variable that the body does not bind, or that the project deletes. Lookup then goes on to the bases.
  bool mayBeAbsent = false;
  /// How the body gives a Variable its value, if that is `constant`, or a display that it does not use again.
  /// `constant` is then a tuple of the items, with a dict's keys and values in turn. In a standalone program
  /// the class statement may have Computed it.
  enum class Start : uint8_t { Unknown, Constant, List, Set, Dict, Computed };
  Start start = Start::Unknown;

  bool isMethod() const { return kind == Kind::Method || kind == Kind::Generated || kind == Kind::Derived; }
};

/// A field of a dataclass or of a named tuple. The latter's default is None or Constant.
struct ClassField {
  enum class Default : uint8_t {
    None,
    Constant,
    ClassAttribute, ///< The attribute of this name on `owner`: a Variable that is never assigned.
    BuiltinFactory, ///< `factory` is a member of the standard library, as in "builtins.list".
    GlobalFactory,  ///< `factory` is a global of `owner`'s module that is bound only once.
    LambdaFactory,  ///< `function`, which has no closure.
  };
  std::string name;
  /// The class that declares it.
  SourceFunctionId owner;
  Default defaultKind = Default::None;
  ir::ConstantId constant;
  std::string factory;
  SourceFunctionId function;
  /// When false, `__init__` still stores what a factory gives. It stores any other default only if its class
  /// has `generatesSlots`.
  bool init = true;
  bool compare = true;
  bool repr = true;
  /// Whether a generated `__hash__` uses it: `compare`, unless the field says otherwise.
  bool hash = true;
  bool keywordOnly = false;
  /// As source text. Empty when there is none.
  std::string annotation;
};

struct Enumerator {
  std::string name;
  ir::ConstantId value;
  /// The index of the first enumerator with an equal value, which is its own unless it is an alias.
  uint32_t canonical = 0;
};

/// A class at module level that has no hook on creation or on attribute access. The promise covers the
/// project and the standard library; other code is ruled out only if the module is Closed. The class
/// statement may still raise, or run more than once. Names are mangled.
struct ClassShape {
  /// A subclass of a dataclass is a Dataclass, decorated or not. No shape derives from a named tuple or an
  /// enum. An Exception has a shape only in a standalone program.
  enum class Sort : uint8_t { Plain, Dataclass, NamedTuple, Enum, IntEnum, Exception };
  Sort sort = Sort::Plain;
  /// For an Exception: the nearest builtin one that it derives from, as in "builtins.ValueError".
  std::string builtinBase;
  /// The builtin one that follows a base of the project's, if any does.
  std::string secondBase;
  /// The project's classes in the order of lookup, itself first. Each has a shape. It leaves out `object`,
  /// `ABC`, `Generic` and `Protocol`, and the library class that `sort` implies.
  std::vector<SourceFunctionId> mro;
  /// Its own. The fields of a named tuple, enumerators and what library classes provide are not among them.
  /// `__match_args__` is here, and so is the None that `__hash__` implicitly becomes.
  std::map<std::string, ClassMember> members;
  /// Its own `__slots__`, written or generated. A named tuple's is empty.
  std::optional<std::set<std::string>> slots;

  /// Calling the class raises: it has abstract methods left, or is a protocol.
  bool abstract = false;
  /// `mro` does not settle `isinstance` against it: that may be true of other classes, or may raise.
  bool virtualSubclasses = false;
  /// The project may change an instance even if it is frozen.
  bool mayThaw = false;
  /// The body may call or hand on a function of its own, or has one that no member or field describes.
  bool methodsLeak = false;
  /// It has `@total_ordering`, whose Derived members call the method named by `orderingRoot`.
  bool totalOrdering = false;
  std::string orderingRoot;

  /// In order, inherited ones included.
  std::vector<ClassField> fields;
  /// Assigning or deleting any attribute of an instance raises. No member stands for that.
  bool frozen = false;
  /// `@dataclass(slots=True)`
  bool generatesSlots = false;
  /// Its Generated `__init__` ends with `self.__post_init__()`.
  bool callsPostInit = false;

  /// In order, aliases included.
  std::vector<Enumerator> enumerators;

  /// True if its Generated `__init__` sets the field.
  bool initializes(const ClassField& field) const {
    using Default = ClassField::Default;
    return field.init || field.defaultKind >= Default::BuiltinFactory ||
           (generatesSlots && field.defaultKind != Default::None);
  }
};

/// True if an attribute spelled one way in the source can have the other name at run time.
inline bool mayMangleTo(std::string_view spelled, std::string_view name) {
  return spelled == name || (spelled.starts_with("__") && name.ends_with(spelled));
}

} // namespace hasten
