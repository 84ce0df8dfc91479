#include "check/inference/type_store.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

/// Bounds every walk over a type, and stops `x = (x, x)` in a loop.
constexpr unsigned kLargestType = 600;

/// Whether a union that has `wide` has no need of `narrow`.
bool covers(TypeRef wide, TypeRef narrow) {
  if (!wide->is(TypeKind::Instance) || !narrow->cls) return false;
  if (narrow->isEmpty) return wide->cls == narrow->cls && !wide->isEmpty;
  if (wide->cls == narrow->cls) return narrow->is(TypeKind::Literal);
  return wide->arguments.empty() && !wide->cls->isTypedDict && narrow->cls->derivesFrom(*wide->cls);
}

} // namespace

size_t TypeStore::Hash::operator()(const Type& type) const {
  size_t hash = static_cast<size_t>(type.kind) * 2 + type.isLoose;
  const auto mix = [&](const void* pointer) {
    hash = (hash ^ reinterpret_cast<size_t>(pointer)) * 0x9E3779B97F4A7C15 + (hash >> 29);
  };
  for (const void* part : std::initializer_list<const void*>{type.cls, type.module, type.variable,
                                                             type.result, type.function, type.receiver})
    mix(part);
  for (TypeRef argument : type.arguments) mix(argument);
  for (const Parameter& parameter : type.parameters) mix(parameter.type);
  return type.text.empty() ? hash : hash ^ std::hash<std::string>()(type.text);
}

bool TypeStore::Equal::operator()(const Type& a, const Type& b) const {
  const auto fields = [](const Type& t) {
    return std::tie(t.kind, t.isLoose, t.isEmpty, t.isBare, t.cls, t.module, t.variable, t.result, t.function,
                    t.receiver, t.arguments, t.text, t.markers, t.parameters, t.typeParameters);
  };
  return fields(a) == fields(b);
}

TypeStore::TypeStore() {
  unknown = intern({});
  any = intern({.kind = TypeKind::Any});
  never = intern({.kind = TypeKind::Never});
  none = intern({.kind = TypeKind::None});
  self = variable(selfVariable);
}

TypeRef TypeStore::intern(Type type) {
  if (const auto found = types_.find(type); found != types_.end()) return &*found;
  type.hasUnknown = type.is(TypeKind::Unknown);
  type.hasAny = type.is(TypeKind::Any);
  type.hasVariables = type.is(TypeKind::Variable);
  type.size = 1;
  bool isPlain = !type.isLoose && !type.isEmpty && type.markers.empty();
  const auto include = [&](TypeRef part) {
    type.hasUnknown |= part->hasUnknown;
    type.hasAny |= part->hasAny;
    type.hasVariables |= part->hasVariables;
    type.size = type.is(TypeKind::Overloads) ? std::max(type.size, part->size) : type.size + part->size;
    isPlain &= part->plain == part;
  };
  for (TypeRef argument : type.arguments) include(argument);
  for (const Parameter& parameter : type.parameters) include(parameter.type);
  if (type.result) include(type.result);
  if (type.size > kLargestType) return unknown;

  type.plain = nullptr;
  if (!isPlain) {
    Type stripped = type;
    stripped.isLoose = stripped.isEmpty = false;
    stripped.markers.clear();
    for (TypeRef& argument : stripped.arguments) argument = argument->plain;
    for (Parameter& parameter : stripped.parameters) parameter.type = parameter.type->plain;
    if (stripped.result) stripped.result = stripped.result->plain;
    type.plain = intern(std::move(stripped));
  }
  // `plain` is no part of the key.
  auto& stored = const_cast<Type&>(*types_.insert(std::move(type)).first);
  if (isPlain) stored.plain = &stored;
  return &stored;
}

TypeRef TypeStore::instance(const Class& cls, Types arguments) {
  return intern({.kind = TypeKind::Instance, .cls = &cls, .arguments = std::move(arguments)});
}

TypeRef TypeStore::literal(const Class& cls, std::string text, bool isLoose) {
  return intern({.kind = TypeKind::Literal, .isLoose = isLoose, .cls = &cls, .text = std::move(text)});
}

TypeRef TypeStore::classOf(TypeRef instance, bool isBare) {
  if (instance->is(TypeKind::Union)) return map(instance, [&](TypeRef member) { return classOf(member); });
  if (instance->is(TypeKind::Never)) return never;
  return intern({.kind = TypeKind::Class, .isBare = isBare, .arguments = {instance}});
}

TypeRef TypeStore::moduleType(const Module& module) {
  return intern({.kind = TypeKind::Module, .module = &module});
}

TypeRef TypeStore::variable(const TypeVariable& variable) {
  return intern({.kind = TypeKind::Variable, .variable = &variable});
}

TypeRef TypeStore::function(std::vector<Parameter> parameters, TypeRef result) {
  return intern({.kind = TypeKind::Function, .parameters = std::move(parameters), .result = result});
}

TypeRef TypeStore::overloads(Types functions) {
  const bool areFunctions =
      std::ranges::all_of(functions, [](TypeRef each) { return each->is(TypeKind::Function); });
  if (functions.empty() || !areFunctions) return unknown;
  return functions.size() == 1 ? functions[0]
                               : intern({.kind = TypeKind::Overloads, .arguments = std::move(functions)});
}

std::vector<Parameter> TypeStore::restParameters(TypeRef type) {
  return {{"args", Parameter::Kind::Rest, type}, {"kwargs", Parameter::Kind::Keywords, type}};
}

void TypeStore::dropCovered(Types& members) {
  const auto isBoolean = [](TypeRef each) {
    return each->is(TypeKind::Literal) && each->isOf("builtins.bool");
  };
  if (std::ranges::count_if(members, isBoolean) == 2) {
    TypeRef& first = *std::ranges::find_if(members, isBoolean);
    first = instance(*first->cls, {});
  }
  Types wide;
  std::ranges::copy_if(members, std::back_inserter(wide),
                       [](TypeRef each) { return each->is(TypeKind::Instance); });
  std::erase_if(members, [&](TypeRef member) {
    return std::ranges::any_of(wide, [&](TypeRef other) { return other != member && covers(other, member); });
  });
  for (size_t i = 1; i < members.size(); ++i)
    if (std::find(members.begin(), members.begin() + i, members[i]) != members.begin() + i)
      members.erase(members.begin() + i--);
}

TypeRef TypeStore::unite(const Types& types, bool isLoose) {
  if (types.size() == 1 && !isLoose) return types[0];
  Types members;
  const auto add = [&](TypeRef member) {
    const auto same = std::ranges::find(members, member->plain, &Type::plain);
    if (same == members.end()) return members.push_back(member);
    // What was declared says more than what was inferred, and a marker holds only if both have it.
    if ((*same)->isEmpty || ((*same)->isLoose && !member->isLoose))
      *same = member;
    else if (!member->isLoose && (*same)->markers != member->markers)
      *same = member->plain;
  };
  for (TypeRef type : types) {
    if (type->is(TypeKind::Unknown) || members.size() > kLargestType) return unknown;
    if (type->is(TypeKind::Union)) {
      isLoose |= type->isLoose;
      std::ranges::for_each(type->arguments, add);
    } else if (!type->is(TypeKind::Never)) {
      add(type);
    }
  }
  if (members.size() > 1) dropCovered(members);
  if (members.size() <= 1) return members.empty() ? never : members[0];
  // None goes last, as people write it.
  const auto absent = std::ranges::find(members, TypeKind::None, &Type::kind);
  if (absent != members.end()) std::rotate(absent, absent + 1, members.end());
  return intern({.kind = TypeKind::Union, .isLoose = isLoose, .arguments = std::move(members)});
}

TypeRef TypeStore::map(TypeRef type, const std::function<TypeRef(TypeRef)>& change) {
  if (!type->is(TypeKind::Union)) {
    TypeRef changed = change(type);
    return changed ? changed : never;
  }
  Types members;
  for (TypeRef member : type->arguments)
    if (TypeRef changed = change(member)) members.push_back(changed);
  return members == type->arguments ? type : unite(members, type->isLoose);
}

TypeRef TypeStore::withoutNone(TypeRef type) {
  return map(type, [](TypeRef member) { return member->is(TypeKind::None) ? nullptr : member; });
}

TypeRef TypeStore::loosen(TypeRef type) {
  if (type->isLoose || !type->is(TypeKind::Union, TypeKind::Instance) || type->arguments.empty()) return type;
  Type loose = *type;
  loose.isLoose = true;
  return intern(std::move(loose));
}

TypeRef TypeStore::widen(TypeRef type) {
  if (type->plain == type) return type;
  if (type->is(TypeKind::Literal) && type->isLoose)
    return intern({.kind = TypeKind::Instance, .isLoose = true, .cls = type->cls});
  if (type->is(TypeKind::Union)) return map(type, [&](TypeRef member) { return widen(member); });
  if (!type->is(TypeKind::Tuple)) return type;
  Type wide = *type;
  for (TypeRef& item : wide.arguments) item = widen(item);
  return intern(std::move(wide));
}

TypeRef TypeStore::substitute(TypeRef type, const Substitution& values) {
  if (!type->hasVariables || values.empty()) return type;
  const auto valueOf = [&](const TypeVariable* variable) -> TypeRef {
    const auto found = std::ranges::find(values, variable, &Substitution::value_type::first);
    return found == values.end() ? nullptr : found->second;
  };
  if (type->is(TypeKind::Variable)) {
    TypeRef value = valueOf(type->variable);
    if (!value || type->markers.empty()) return value ? value : type;
    Type marked = *value;
    marked.markers.insert(marked.markers.end(), type->markers.begin(), type->markers.end());
    return intern(std::move(marked));
  }
  if (type->is(TypeKind::Union)) return map(type, [&](TypeRef member) { return substitute(member, values); });
  if (type->is(TypeKind::Class)) return classOf(substitute(type->arguments[0], values), type->isBare);

  Type changed = *type;
  for (TypeRef& argument : changed.arguments) argument = substitute(argument, values);
  if (changed.is(TypeKind::Overloads)) return overloads(std::move(changed.arguments));
  if (changed.result) changed.result = substitute(changed.result, values);
  std::erase_if(changed.typeParameters, valueOf);
  changed.parameters.clear();
  for (Parameter parameter : type->parameters) {
    const bool isSpread = parameter.collects() && isParameterSpec(parameter.type);
    parameter.type = substitute(parameter.type, values);
    if (!isSpread || !parameter.type->is(TypeKind::Function))
      changed.parameters.push_back(std::move(parameter));
    else if (parameter.kind == Parameter::Kind::Rest)
      std::ranges::copy(parameter.type->parameters, std::back_inserter(changed.parameters));
  }
  return intern(std::move(changed));
}

Substitution TypeStore::argumentsOf(TypeRef instance) const {
  Substitution values;
  for (const TypeVariable* parameter : instance->cls->typeParameters) {
    TypeRef value = instance->argument(values.size());
    values.emplace_back(parameter, value ? value : unknown);
  }
  return values;
}

TypeRef TypeStore::erase(TypeRef type, const TypeVariables& variables) {
  Substitution values;
  for (const TypeVariable* variable : variables) values.emplace_back(variable, unknown);
  return substitute(type, values);
}

void TypeStore::collectVariables(TypeRef type, TypeVariables& found) const {
  if (!type || !type->hasVariables) return;
  if (type->variable && type->variable != &selfVariable && !std::ranges::count(found, type->variable))
    found.push_back(type->variable);
  for (TypeRef argument : type->arguments) collectVariables(argument, found);
  for (const Parameter& parameter : type->parameters) collectVariables(parameter.type, found);
  collectVariables(type->result, found);
}

} // namespace hasten::check::inference
