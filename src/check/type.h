// The types that `check` reasons with. A Workspace interns and owns them.
#pragma once

#include "syntax/node.h"

#include <optional>

namespace hasten::check {

using syntax::Node;
using syntax::Nodes;

struct Class;
struct Function;
struct Module;
struct Symbol;
struct Type;
using TypeRef = const Type*;
using Types = std::vector<TypeRef>;

enum class TypeKind : uint8_t {
  /// What the checker could not work out. It is never an error, and absorbs a union.
  Unknown,
  /// An `Any` or `Dynamic` that someone wrote.
  Any,
  Never,
  None,
  /// Of `cls`, with one of `arguments` for each of its type parameters. `tuple[int, ...]` is one of these.
  Instance,
  /// One value of `cls`, which `text` holds: 3, True, an enum member's name, or the contents of a string.
  Literal,
  /// Of a known length, with `arguments` as its items. `cls` is `tuple`.
  Tuple,
  /// Of two or more `arguments`, none of them a union.
  Union,
  /// `type[arguments[0]]`: a class as a value.
  Class,
  /// Takes `parameters` and gives `result`. For the value of a ParamSpec, only the parameters count.
  Function,
  /// `arguments` are Functions.
  Overloads,
  Module,
  Variable,
  /// `TypeGuard[arguments[0]]` or `TypeIs[...]`, as `text` says. Only a function's result is one.
  Guard,
};

enum class Variance : uint8_t { Invariant, Covariant, Contravariant, Inferred };

struct TypeVariable {
  enum class Kind : uint8_t { Plain, Parameters, Variadic };
  std::string name;
  Kind kind = Kind::Plain;
  Variance variance = Variance::Invariant;
  /// Null for `Self`.
  const Symbol* symbol = nullptr;
  TypeRef bound = nullptr;
  TypeRef fallback = nullptr;
  Types constraints;
};

struct Parameter {
  enum class Kind : uint8_t { PositionalOnly, Plain, Rest, KeywordOnly, Keywords };
  std::string name;
  Kind kind = Kind::Plain;
  /// For `*rest` and `**keywords`, that of one item.
  TypeRef type = nullptr;
  bool hasDefault = false;
  /// Its `arg` in the definition, if there is one.
  Node node;

  bool isPositional() const { return kind == Kind::PositionalOnly || kind == Kind::Plain; }
  bool collects() const { return kind == Kind::Rest || kind == Kind::Keywords; }
  bool operator==(const Parameter&) const = default;
};

/// An item of `Annotated`. `i32` has IntWidth("32", "True"), `f32` FloatFormat("float32"), `Mut[T]`
/// Ownership("Mut"), `Array[T, 3]` Length("3"), and `Buffer[T]` is a `memoryview[T]` with Elements().
struct Marker {
  /// The class's bare name if it is the vocabulary's, as in "Range"; else its dotted name; else empty.
  std::string name;
  /// Constants as Literal's `text` has them, with "?" for what is not one. A keyword's is as in "ge=0".
  std::vector<std::string> arguments;
  bool operator==(const Marker&) const = default;
};

struct Type {
  TypeKind kind = TypeKind::Unknown;
  /// It was inferred from a value and may widen: `1` to an `int`, `[1]` to a `list[float]`. Of a loose
  /// union it is not known which member applies where, so any one of them will do.
  bool isLoose = false;
  /// A container that nothing has been put into yet.
  bool isEmpty = false;
  /// Such a class is a Class whose type arguments nobody gave: `list`, as against `list[int]`.
  bool isBare = false;
  const Class* cls = nullptr;
  Types arguments;
  std::string text;
  std::vector<Marker> markers;
  const Module* module = nullptr;
  const TypeVariable* variable = nullptr;

  std::vector<Parameter> parameters;
  /// Null when `function` does not declare it: ask Workspace::returnType.
  TypeRef result = nullptr;
  /// The `def` that a Function comes from, if any, and what it is bound to, if it is a bound method.
  const Function* function = nullptr;
  TypeRef receiver = nullptr;
  /// What a call of it solves.
  std::vector<const TypeVariable*> typeParameters;

  /// The same without markers or looseness at any depth. Equal types have the same one.
  TypeRef plain = nullptr;
  /// These say what is in it at any depth.
  bool hasUnknown = false;
  bool hasAny = false;
  bool hasVariables = false;
  /// How many types it takes to spell it. One that would grow too large is Unknown.
  unsigned size = 1;

  template <class... Kinds>
  bool is(Kinds... kinds) const {
    return ((kind == kinds) || ...);
  }
  bool isDynamic() const { return is(TypeKind::Unknown, TypeKind::Any); }
  /// For an Instance, Literal or Tuple of exactly this class, as in "builtins.list".
  bool isOf(std::string_view fullName) const;
  /// A union's members, or else just itself.
  Types members() const { return is(TypeKind::Union) ? arguments : Types{this}; }
  /// Null if it has no such argument.
  TypeRef argument(size_t index) const { return index < arguments.size() ? arguments[index] : nullptr; }
  const Marker* marker(std::string_view name) const;
};

} // namespace hasten::check
