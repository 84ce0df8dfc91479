// Makes types, one object for each, and does what needs no knowledge of a class's members.
#pragma once

#include "check/symbols.h"

#include <functional>
#include <unordered_set>

namespace hasten::check::inference {

using Substitution = std::vector<std::pair<const TypeVariable*, TypeRef>>;
using TypeVariables = std::vector<const TypeVariable*>;

class TypeStore {
public:
  TypeStore();
  TypeStore(const TypeStore&) = delete;

  TypeRef intern(Type type);
  TypeRef instance(const Class& cls, Types arguments);
  TypeRef literal(const Class& cls, std::string text, bool isLoose);
  TypeRef classOf(TypeRef instance, bool isBare = false);
  TypeRef moduleType(const Module& module);
  TypeRef variable(const TypeVariable& variable);
  TypeRef function(std::vector<Parameter> parameters, TypeRef result);
  /// `Callable[..., result]`
  TypeRef anyFunction(TypeRef result) { return function(restParameters(any), result); }
  /// A single one stays as it is.
  TypeRef overloads(Types functions);
  static std::vector<Parameter> restParameters(TypeRef type);

  TypeRef unite(const Types& types, bool isLoose = false);
  /// The union of what `change` makes of each member. It may give null to drop one.
  TypeRef map(TypeRef type, const std::function<TypeRef(TypeRef)>& change);
  TypeRef withoutNone(TypeRef type);
  /// Marks a union or a generic instance as loose.
  TypeRef loosen(TypeRef type);
  TypeRef widen(TypeRef type);

  TypeRef substitute(TypeRef type, const Substitution& values);
  /// What an Instance gives its class's type parameters.
  Substitution argumentsOf(TypeRef instance) const;
  /// Replaces each of `variables` with Unknown.
  TypeRef erase(TypeRef type, const TypeVariables& variables);
  /// Adds those that are not there yet, in order. `Self` does not count.
  void collectVariables(TypeRef type, TypeVariables& found) const;

  const TypeVariable selfVariable{.name = "Self"};
  TypeRef unknown = nullptr;
  TypeRef any = nullptr;
  TypeRef never = nullptr;
  TypeRef none = nullptr;
  TypeRef self = nullptr;

private:
  struct Hash {
    size_t operator()(const Type& type) const;
  };
  struct Equal {
    bool operator()(const Type& a, const Type& b) const;
  };
  void dropCovered(Types& members);
  std::unordered_set<Type, Hash, Equal> types_;
};

inline bool hasNone(TypeRef type) {
  if (!type->is(TypeKind::Union)) return type->is(TypeKind::None);
  for (TypeRef member : type->arguments)
    if (member->is(TypeKind::None)) return true;
  return false;
}

inline Types signaturesIn(TypeRef type) {
  return type->is(TypeKind::Overloads) ? type->arguments : Types{type};
}

inline bool isParameterSpec(TypeRef type) {
  return type->variable && type->variable->kind == TypeVariable::Kind::Parameters;
}

} // namespace hasten::check::inference
