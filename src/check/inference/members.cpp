// Attributes of instances, classes and modules, and what calling a class takes.
#include "check/inference/analyzer.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

/// The first `def` of a member, if it starts with one.
const Function* methodOf(const Symbol& symbol) {
  const Declaration& first = symbol.declarations[0];
  return first.kind == Declaration::Kind::Function ? symbol.module().openedBy(first.node)->function : nullptr;
}

bool isFromTypeshed(const Class& cls) { return cls.scope->module->origin == Module::Origin::Typeshed; }

} // namespace

const Symbol* Analyzer::findMember(const Class& cls, std::string_view name, const Class* after) {
  const Symbol* assigned = nullptr;
  for (TypeRef ancestor : cls.ancestors) {
    if (after) {
      if (ancestor->cls == after) after = nullptr;
      continue;
    }
    const Symbol* symbol = ancestor->cls->scope->find(name);
    if (!symbol) continue;
    // A plain `self.x = ...` does not redeclare what a base has declared.
    const bool isAnnotated = std::ranges::any_of(
        symbol->declarations, [](const Declaration& each) { return bool(each.annotation); });
    if (isAnnotated ||
        (methodOf(*symbol) && (!assigned || methodOf(*symbol)->role == Function::Role::Property)))
      return symbol;
    if (!assigned && !symbol->isInstanceAttribute) return symbol;
    if (!assigned) assigned = symbol;
  }
  return assigned;
}

TypeRef Analyzer::specialize(TypeRef type, TypeRef instance, const Class& owner, TypeRef selfType) {
  if (!type->hasVariables) return type;
  TypeRef seen = asAncestor(instance, &owner);
  Substitution values = argumentsOf(seen ? seen : instanceOf(owner));
  values.emplace_back(&selfVariable, selfType->is(TypeKind::Literal) ? asInstance(selfType) : selfType);
  return substitute(type, values);
}

TypeRef Analyzer::bindReceiver(TypeRef type, TypeRef receiver) {
  Types bound;
  for (TypeRef signature : signaturesIn(type)) {
    if (!signature->is(TypeKind::Function)) return unknown;
    Type method = *signature;
    Substitution values;
    if (!method.parameters.empty() && method.parameters[0].isPositional()) {
      const Parameter first = method.parameters[0];
      method.parameters.erase(method.parameters.begin());
      if (!first.node || first.node["annotation"]) {
        Solver solver(method.typeParameters);
        if (!isAssignable(receiver, first.type, solver) && type->is(TypeKind::Overloads)) continue;
        std::erase_if(solver.entries,
                      [](const Solver::Entry& entry) { return !entry.lower && !entry.upper; });
        values = solution(solver);
      }
    }
    method.receiver = receiver;
    bound.push_back(substitute(intern(std::move(method)), values));
  }
  return overloads(std::move(bound));
}

TypeRef Analyzer::accessed(const Symbol& symbol, TypeRef instance, TypeRef receiver, TypeRef selfType) {
  const Class& owner = *symbol.scope->cls;
  if (isEnumMember(symbol)) return literal(owner, symbol.name, true);
  TypeRef type = specialize(typeOf(symbol), instance, owner, selfType);
  const Function* method = methodOf(symbol);
  const bool isCallable = type->is(TypeKind::Function, TypeKind::Overloads);
  if (method && method->role == Function::Role::Property) {
    TypeRef getter = receiver && isCallable ? signaturesIn(bindReceiver(type, receiver))[0] : unknown;
    return getter->is(TypeKind::Function) ? erase(resultOf(getter), getter->typeParameters) : unknown;
  }
  if (method && isCallable) {
    if (method->role == Function::Role::Class) return bindReceiver(type, classOf(selfType));
    return method->role == Function::Role::Static || !receiver ? type : bindReceiver(type, receiver);
  }
  if (symbol.isInstanceAttribute) return type;
  if (isCallable) {
    const Declaration& first = symbol.declarations[0];
    if (first.annotation && !first.value && qualifierOf(first.annotation, *first.scope).empty()) return type;
    if (first.annotation && owner.isDataclass) return type;
    // `__radd__ = __add__`
    const Function* aliased = signaturesIn(type)[0]->function;
    if (first.annotation || !aliased || aliased->owner != &owner || aliased->role != Function::Role::Plain)
      return unknown;
    return receiver ? bindReceiver(type, receiver) : type;
  }
  return map(type, [&](TypeRef each) {
    if (!each->is(TypeKind::Instance)) return method && !each->is(TypeKind::Any) ? unknown : each;
    if (!findMember(*each->cls, "__get__")) return method || each->cls->hasUnknownBase ? unknown : each;
    const bool isOnlyDeclared = !method && !symbol.declarations[0].value;
    if (each->cls->derivesFrom("builtins.property") || each->cls->scope->module->name == "types")
      return isOnlyDeclared && receiver ? each : unknown;
    const CallResult result =
        callSpecial(each, "__get__", {{receiver ? receiver : none}, {classOf(selfType)}});
    return result.type && !result.problem ? result.type : unknown;
  });
}

Member Analyzer::instanceMember(TypeRef instance, TypeRef receiver, const std::string& name,
                                const Class* after) {
  const Nesting nesting(depth);
  const Class& cls = *instance->cls;
  if (nesting.exceeds()) return {unknown};
  const Symbol* symbol = findMember(cls, name, after);
  // An unknown base may come first.
  if (cls.hasUnknownBase && (!symbol || isFromTypeshed(*symbol->scope->cls))) return {unknown};
  if (symbol) {
    const bool isInferred =
        !methodOf(*symbol) && !declaredType(*symbol) && !isFromTypeshed(*symbol->scope->cls);
    if (isInferred && !cls.isEnum && (cls.isOpen || symbol->module().foreignAttributes.contains(name)) &&
        !symbol->isInstanceAttribute)
      return {unknown, symbol};
    return {accessed(*symbol, instance, receiver, receiver), symbol};
  }
  if (cls.isOpen) return {unknown};
  if (isOneOf(name, "__lt__ __le__ __gt__ __ge__"))
    for (TypeRef ancestor : cls.ancestors)
      if (ancestor->cls->isOrdered)
        return {function({{"other", Parameter::Kind::PositionalOnly, erase(ancestor, cls.typeParameters)}},
                         named("builtins.bool"))};
  for (const char* hook : {"__getattr__", "__getattribute__"}) {
    const Symbol* fallback =
        isDunder(name) && name.starts_with("__getattr") ? nullptr : findMember(cls, hook);
    if (!fallback || fallback->scope->cls->fullName == "builtins.object") continue;
    TypeRef method = accessed(*fallback, instance, receiver, receiver);
    return {method->is(TypeKind::Function) && method->result && !method->result->is(TypeKind::Never) &&
                    !method->result->isOf("builtins.object")
                ? erase(method->result, method->typeParameters)
                : unknown};
  }
  return {cls.fullName == "builtins.type" && receiver->is(TypeKind::Instance) ? unknown : nullptr};
}

Member Analyzer::classMember(TypeRef type, const std::string& name, const Class* after) {
  TypeRef made = type->arguments[0];
  TypeRef instance = asInstance(made);
  TypeRef metaclass = asInstance(type);
  const Symbol* symbol = instance ? findMember(*instance->cls, name, after) : nullptr;
  // Its first argument says what it makes.
  if (name == "__new__") {
    Type allocator{.kind = TypeKind::Function,
                   .parameters = restParameters(any),
                   .result = self,
                   .typeParameters = {&selfVariable}};
    allocator.parameters.insert(allocator.parameters.begin(),
                                {"cls", Parameter::Kind::PositionalOnly, classOf(self)});
    return {intern(std::move(allocator)), symbol};
  }
  const bool isOfType = isOneOf(name, "__name__ __qualname__ __dict__ __class__ __module__ __doc__");
  if (symbol && !isOfType) {
    if (instance->cls->hasUnknownBase && isFromTypeshed(*symbol->scope->cls)) return {unknown};
    if (instance->cls->isOpen && !instance->cls->isEnum && !methodOf(*symbol)) return {unknown, symbol};
    return {accessed(*symbol, instance, nullptr, made), symbol};
  }
  if (name == "__class__" || (!instance && !isOfType)) return {unknown};
  const Member onMetaclass = instanceMember(metaclass, type, name);
  if (onMetaclass.type) return onMetaclass;
  const bool isAnything = type->isLoose || !instance || instance->cls->isOpen ||
                          instance->cls->hasUnknownBase || made->isOf("builtins.type");
  return {isAnything ? unknown : nullptr};
}

TypeRef Analyzer::runtimeClassOf(TypeRef type) {
  return map(type, [&](TypeRef each) {
    TypeRef made = each->is(TypeKind::Variable, TypeKind::None) ? each
                   : each->cls                                  ? asInstance(each)->plain
                                                                : unknown;
    return each->is(TypeKind::Never)
               ? each
               : intern({.kind = TypeKind::Class, .isLoose = true, .arguments = {made}});
  });
}

Member Analyzer::member(TypeRef type, const std::string& name) {
  if (type->isDynamic() || type->is(TypeKind::Never)) return {type};
  if (type->is(TypeKind::Class)) return classMember(type, name);
  if (type->is(TypeKind::Module)) {
    const Target target = moduleMember(*type->module, name);
    return {target.exists ? typeOf(target) : nullptr, target.symbol};
  }
  if (type->is(TypeKind::Variable) && type->variable->bound && !type->variable->bound->is(TypeKind::Instance))
    return {unknown};
  TypeRef instance = asInstance(type);
  if (!instance) return {unknown};
  TypeRef receiver = type->is(TypeKind::Literal) && type->isLoose ? instance : type;
  if (name == "__class__") return {runtimeClassOf(type)};
  if (type->is(TypeKind::Function, TypeKind::Overloads)) {
    if (name == "__call__") return {type};
    return {isOneOf(name, "__name__ __qualname__ __module__") ? named("builtins.str") : unknown};
  }
  if (!isFromTypeshed(*instance->cls)) return instanceMember(instance, receiver, name);
  const auto key = std::pair(receiver, name);
  if (const auto known = members_.find(key); known != members_.end()) return known->second;
  const Member found = instanceMember(instance, receiver, name);
  // An answer found deep inside a comparison may rest on its assumptions.
  if (relating_ < 4) members_[key] = found;
  return found;
}

Member Analyzer::specialMember(TypeRef type, const std::string& name) {
  if (!type->is(TypeKind::Class)) return member(type, name);
  const Member found = instanceMember(asInstance(type), type, name);
  TypeRef made = asInstance(type->arguments[0]);
  return !found.type && (!made || made->cls->hasUnknownBase || made->cls->isOpen) ? Member{unknown} : found;
}

TypeRef Analyzer::storedType(TypeRef type, const std::string& name) {
  if (type->is(TypeKind::Module)) {
    const Symbol* symbol = moduleMember(*type->module, name).symbol;
    return symbol && !symbol->module().isStub ? declaredType(*symbol) : nullptr;
  }
  TypeRef made = type->is(TypeKind::Class) ? type->arguments[0] : type;
  TypeRef instance = made->is(TypeKind::Instance, TypeKind::Variable) ? asInstance(made) : nullptr;
  const Symbol* symbol = instance ? findMember(*instance->cls, name) : nullptr;
  TypeRef declared = symbol && !methodOf(*symbol) ? declaredType(*symbol) : nullptr;
  if (!declared || isDunder(name) || (type->isLoose && declared->hasVariables)) return nullptr;
  for (TypeRef each : declared->members())
    if (each->cls && (findMember(*each->cls, "__set__") || findMember(*each->cls, "__get__")) &&
        !symbol->isInstanceAttribute)
      return nullptr;
  return specialize(declared, instance, *symbol->scope->cls, made);
}

std::vector<Completion> Analyzer::membersOf(TypeRef type) {
  std::vector<Completion> members;
  std::set<std::string> seen;
  for (TypeRef each : type->members()) {
    if (each->is(TypeKind::Module)) return namesIn(*each->module);
    if (each->is(TypeKind::None) && type != each) continue;
    TypeRef instance = asInstance(each->is(TypeKind::Class) ? each->arguments[0] : each);
    for (TypeRef ancestor : instance ? instance->cls->ancestors : Types())
      for (const auto& [name, symbol] : ancestor->cls->scope->symbols)
        if (seen.insert(name).second) members.push_back({name, &symbol});
  }
  return members;
}

TypeRef Analyzer::constructorFrom(const Symbol& method, TypeRef made, const TypeVariables& open) {
  Types constructors;
  for (TypeRef signature : signaturesIn(specialize(typeOf(method), made, *method.scope->cls, made))) {
    if (!signature->is(TypeKind::Function) || !methodOf(method)) return nullptr;
    Type constructor = *signature;
    const bool isNew = method.name == "__new__";
    // What `__new__` of a base promises is seldom meant to exclude the subclass.
    if (!isNew || !constructor.result || constructor.result->isDynamic() || method.scope->cls != made->cls)
      constructor.result = made;
    if (!constructor.parameters.empty() && constructor.parameters[0].isPositional()) {
      TypeRef first = constructor.parameters[0].type;
      if (!isNew && first->cls == made->cls && !open.empty()) constructor.result = first;
      constructor.parameters.erase(constructor.parameters.begin());
    }
    if (open.empty() && !made->arguments.empty() && constructor.result->cls == made->cls)
      constructor.result = made;
    constructor.receiver = isNew ? classOf(made) : made;
    constructor.typeParameters.insert(constructor.typeParameters.end(), open.begin(), open.end());
    constructors.push_back(intern(std::move(constructor)));
  }
  return overloads(std::move(constructors));
}

TypeRef Analyzer::constructorFromFields(const Class& cls, TypeRef made, const TypeVariables& open) {
  Type constructor{.kind = TypeKind::Function, .result = made, .typeParameters = open};
  std::vector<Parameter> keywords;
  for (const Field& field : fieldsOf(cls)) {
    if (!field.isInitialized) continue;
    TypeRef type = fieldType(field, made);
    if (type->cls && findMember(*type->cls, "__set__")) type = unknown;
    const bool isKeyword = field.isKeywordOnly || cls.isTypedDict;
    (isKeyword ? keywords : constructor.parameters)
        .push_back({field.symbol->name, isKeyword ? Parameter::Kind::KeywordOnly : Parameter::Kind::Plain,
                    type, field.hasDefault, field.symbol->declarations[0].node});
  }
  std::ranges::move(keywords, std::back_inserter(constructor.parameters));
  return intern(std::move(constructor));
}

TypeRef Analyzer::constructorOf(TypeRef type) {
  if (const auto known = constructors_.find(type); known != constructors_.end()) return known->second;
  TypeRef made = type->arguments[0];
  if (type->isLoose) return anyFunction(made);
  if (!made->is(TypeKind::Instance)) return anyFunction(made);
  const Class& cls = *made->cls;
  // A metaclass of the program's own may make anything.
  const Symbol* maker = cls.metaclass ? findMember(*cls.metaclass, "__call__") : nullptr;
  if (maker && maker->module().origin != Module::Origin::Typeshed) return anyFunction(unknown);
  if (cls.isOpen || cls.hasUnknownBase || cls.isTypedDict || cls.isProtocol) return anyFunction(made);
  if (cls.isEnum) return anyFunction(cls.scope->module->name == "enum" ? unknown : made);
  const TypeVariables open = type->isBare ? cls.typeParameters : TypeVariables();
  TypeRef result = type->isBare ? ownInstance(cls) : made;
  TypeRef found = nullptr;
  for (TypeRef ancestor : cls.ancestors) {
    const Class& owner = *ancestor->cls;
    const Symbol* method = owner.scope->find("__init__");
    const Symbol* allocator = owner.scope->find("__new__");
    // One that takes anything leaves the arguments to the other.
    if (method && allocator && owner.fullName != "builtins.object" && !open.empty() &&
        isFromTypeshed(owner) && std::ranges::all_of(signaturesIn(typeOf(*method)), [](TypeRef each) {
          return each->parameters.size() > 1 && each->parameters[1].collects();
        }))
      method = nullptr;
    const bool makesInit =
        owner.isDataclass && std::ranges::none_of(owner.node.list("decorator_list"),
                                                  [](Node each) { return hasFlag(each, "init", false); });
    if (owner.fullName == "typing.NamedTuple" || owner.fullName == "typing_extensions.NamedTuple")
      found = &owner == &cls ? anyFunction(unknown) : constructorFromFields(cls, result, open);
    else if (makesInit && !method)
      found = constructorFromFields(owner, result, open);
    else if (method || allocator)
      found = constructorFrom(method ? *method : *allocator, result, open);
    else
      continue;
    break;
  }
  return constructors_[type] = found && !found->isDynamic() ? found : anyFunction(made);
}

} // namespace hasten::check::inference
