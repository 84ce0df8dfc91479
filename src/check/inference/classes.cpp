// A class's type parameters, ancestors and fields.
#include "check/inference/analyzer.h"

#include <algorithm>
#include <ranges>

namespace hasten::check::inference {
namespace {

/// C3. Where the bases admit no order, the first head goes next.
Types linearize(std::vector<Types> chains) {
  Types order;
  while (std::erase(chains, Types()), !chains.empty()) {
    const auto isFree = [&](const Types& candidate) {
      return std::ranges::none_of(chains, [&](const Types& chain) {
        return std::any_of(chain.begin() + 1, chain.end(),
                           [&](TypeRef each) { return each->cls == candidate[0]->cls; });
      });
    };
    const auto free = std::ranges::find_if(chains, isFree);
    TypeRef next = free == chains.end() ? chains[0][0] : (*free)[0];
    order.push_back(next);
    for (Types& chain : chains) std::erase_if(chain, [&](TypeRef each) { return each->cls == next->cls; });
  }
  return order;
}

constexpr size_t kLongestAncestry = 100;

} // namespace

void Analyzer::findTypeParameters(const Class& cls) {
  if (!withParameters_.insert(&cls).second) return;
  const Module& module = *cls.scope->module;
  TypeVariables found;
  for (Node parameter : cls.node.typeParameters())
    collectVariables(meaningOf(*module.bound.at(parameter)), found);
  Nodes pending;
  for (Node base : cls.node.list("bases")) {
    if (!base.is(Kind::Subscript)) continue;
    // `Generic[...]` fixes their order.
    const bool isListing = isOneOf(lastName(base["value"]), "Generic Protocol");
    pending.insert(isListing ? pending.end() : pending.begin(), base["slice"]);
  }
  while (!pending.empty()) {
    const Node node = pending.back();
    pending.pop_back();
    if (!node.is(Kind::Name, Kind::Attribute)) {
      const Nodes children = node.children();
      pending.insert(pending.end(), children.rbegin(), children.rend());
    } else if (const Symbol* symbol = resolve(*cls.scope->parent, node, true).symbol) {
      if (symbol->declarations[0].value.is(Kind::Call) && meaningOf(*symbol)->variable)
        collectVariables(meaningOf(*symbol), found);
    }
  }
  cls.typeParameters = std::move(found);
}

void Analyzer::prepare(const Class& cls) {
  if (cls.progress != Progress::Waiting) return;
  // A class that a base's arguments mention may derive from the one being read, so it waits its turn.
  waitingClasses_.push_back(&cls);
  const Nesting nesting(preparing_);
  findTypeParameters(cls);
  if (nesting.exceeds(1)) return;
  while (!waitingClasses_.empty()) {
    const Class& next = *waitingClasses_.back();
    waitingClasses_.pop_back();
    completeClass(next);
  }
}

void Analyzer::readBase(const Class& cls, Node base, Types& bases) {
  const Scope& outer = *cls.scope->parent;
  const std::string_view special =
      typingName(resolve(outer, base.is(Kind::Subscript) ? base["value"] : base, true).symbol);
  cls.isProtocol |= special == "Protocol";
  cls.isTypedDict |= special == "TypedDict";
  cls.isNamedTuple |= special == "NamedTuple";
  if (special == "Protocol" && !cls.metaclass) cls.metaclass = named("abc.ABCMeta")->cls;
  if (special == "Protocol" || special == "Generic") return;
  TypeRef type = special == "TypedDict" ? named("typing._TypedDict") : annotation(base, {&outer});
  if (type->is(TypeKind::Tuple)) cls.tupleBase = type;
  if (type->is(TypeKind::Tuple, TypeKind::Class))
    type = type->is(TypeKind::Class) ? named("builtins.type") : asInstance(type);
  if (type->is(TypeKind::Instance)) completeClass(*type->cls);
  if (!type->is(TypeKind::Instance) || type->cls->progress != Progress::Done ||
      type->cls->ancestors.size() > kLongestAncestry) {
    cls.hasUnknownBase = true;
    return;
  }
  const Class& parent = *type->cls;
  bases.push_back(type);
  cls.hasUnknownBase |= parent.hasUnknownBase;
  cls.isOpen |= parent.isOpen;
  cls.isTypedDict |= parent.isTypedDict;
  cls.isNamedTuple |= parent.isNamedTuple;
  cls.isEnum |= parent.isEnum;
  if (parent.tupleBase && !cls.tupleBase) cls.tupleBase = substitute(parent.tupleBase, argumentsOf(type));
  // Typeshed gives ABCMeta to classes that do not have it, such as `str`.
  if (parent.metaclass &&
      (!cls.metaclass || cls.metaclass->name == "ABCMeta" || parent.metaclass->derivesFrom(*cls.metaclass)))
    cls.metaclass = parent.metaclass;
}

void Analyzer::readDecorators(const Class& cls) {
  const Scope& outer = *cls.scope->parent;
  const bool isStandard = outer.module->origin == Module::Origin::Typeshed;
  for (Node decorator : cls.node.list("decorator_list")) {
    const std::string name = lastName(decorator);
    cls.isFinal |= name == "final";
    if (isOneOf(name, "final runtime_checkable type_check_only disjoint_base deprecated unique")) continue;
    const std::string imported =
        importedName(outer, decorator.is(Kind::Call) ? decorator["func"] : decorator);
    if (imported == "dataclasses.dataclass") {
      cls.isDataclass = true;
      cls.isFrozen = hasFlag(decorator, "frozen", true);
      cls.isOrdered = hasFlag(decorator, "order", true);
    } else if (!isStandard && !imported.starts_with("hasten.")) {
      cls.isOpen = true;
    }
  }
  if (const Node given = keywordOf(cls.node, "metaclass")) {
    const Class* metaclass = classOfSymbol(resolve(outer, given).symbol);
    if (metaclass) completeClass(*metaclass);
    if (metaclass && metaclass->progress == Progress::Done) cls.metaclass = metaclass;
    cls.isOpen |= !metaclass || metaclass->scope->module->origin != Module::Origin::Typeshed;
  }
  cls.isOpen |= !isStandard && cls.scope->find("__init_subclass__");
  cls.isOpen &= !outer.module->name.starts_with("hasten.vocabulary.");
}

void Analyzer::completeClass(const Class& cls) {
  const Nesting nesting(depth);
  if (cls.progress != Progress::Waiting) return;
  cls.progress = Progress::Running;
  findTypeParameters(cls);
  cls.isEnum = cls.fullName == "enum.Enum";
  Types bases;
  if (nesting.exceeds())
    cls.hasUnknownBase = true;
  else
    for (Node base : cls.node.list("bases")) readBase(cls, base, bases);
  if (bases.empty() && cls.fullName != "builtins.object") {
    bases.push_back(named("builtins.object"));
    completeClass(*bases[0]->cls);
  }
  std::vector<Types> chains;
  for (TypeRef base : bases) {
    Types& chain = chains.emplace_back();
    const Substitution values = argumentsOf(base);
    for (TypeRef ancestor : base->cls->ancestors) {
      TypeRef seen = substitute(ancestor, values);
      chain.push_back(seen->cls ? seen : instanceOf(*ancestor->cls));
    }
  }
  chains.push_back(bases);
  cls.ancestors = linearize(std::move(chains));
  Types own;
  for (const TypeVariable* parameter : cls.typeParameters) own.push_back(variable(*parameter));
  TypeRef itself = instance(cls, std::move(own));
  cls.ancestors.insert(cls.ancestors.begin(), itself->cls ? itself : instance(cls, {}));
  if (!nesting.exceeds()) readDecorators(cls);
  cls.progress = Progress::Done;
}

TypeRef Analyzer::instanceOf(const Class& cls, Types arguments) {
  prepare(cls);
  if (arguments.size() < cls.typeParameters.size()) arguments.resize(cls.typeParameters.size(), unknown);
  return instance(cls, std::move(arguments));
}

TypeRef Analyzer::named(const std::string& fullName, Types arguments) {
  const Class* cls = findClass(fullName);
  return cls ? instanceOf(*cls, std::move(arguments)) : unknown;
}

TypeRef Analyzer::ownInstance(const Class& cls) {
  prepare(cls);
  return cls.ancestors.empty() ? instanceOf(cls) : cls.ancestors[0];
}

TypeRef Analyzer::classValue(const Class& cls) {
  TypeRef made = instanceOf(cls);
  return classOf(made, !cls.typeParameters.empty());
}

TypeRef Analyzer::tuple(Types items) {
  return intern(
      {.kind = TypeKind::Tuple, .cls = named("builtins.tuple")->cls, .arguments = std::move(items)});
}

TypeRef Analyzer::asInstance(TypeRef type) {
  TypeRef found = nullptr;
  switch (type->kind) {
  case TypeKind::Instance: return type;
  case TypeKind::Literal: return instance(*type->cls, {});
  case TypeKind::Tuple:
    found = instance(*type->cls, {type->arguments.empty() ? unknown : widen(unite(type->arguments, true))});
    break;
  case TypeKind::None: found = named("types.NoneType"); break;
  case TypeKind::Guard: found = named("builtins.bool"); break;
  case TypeKind::Module: found = named("types.ModuleType"); break;
  case TypeKind::Function:
  case TypeKind::Overloads:
    found = named(signaturesIn(type)[0]->receiver ? "types.MethodType" : "types.FunctionType");
    break;
  case TypeKind::Class: {
    const Class* cls = type->arguments[0]->cls;
    if (TypeRef inner = cls ? nullptr : asInstance(type->arguments[0])) cls = inner->cls;
    found = cls && cls->metaclass ? instanceOf(*cls->metaclass) : named("builtins.type");
    break;
  }
  case TypeKind::Variable:
    if (!type->variable->constraints.empty() || type->variable->kind != TypeVariable::Kind::Plain ||
        type == self)
      return nullptr;
    return type->variable->bound ? asInstance(type->variable->bound) : named("builtins.object");
  default: return nullptr;
  }
  return found->cls ? found : nullptr;
}

TypeRef Analyzer::asAncestor(TypeRef type, const Class* ancestor) {
  TypeRef seen = asInstance(type);
  if (!seen || seen->cls == ancestor) return seen;
  if (seen->cls->isNamedTuple && ancestor && ancestor->fullName != "typing.NamedTuple")
    if (TypeRef items = asTuple(seen); items && items->cls->derivesFrom(*ancestor))
      return asAncestor(items, ancestor);
  for (TypeRef each : seen->cls->ancestors) {
    if (each->cls != ancestor) continue;
    TypeRef found = substitute(each, argumentsOf(seen));
    return found->cls ? found : instanceOf(*ancestor);
  }
  return nullptr;
}

TypeRef Analyzer::asTuple(TypeRef type) {
  if (!type->is(TypeKind::Instance)) return type->is(TypeKind::Tuple) ? type : nullptr;
  TypeRef found = type->cls->tupleBase ? substitute(type->cls->tupleBase, argumentsOf(type)) : nullptr;
  if (type->cls->isNamedTuple) {
    Types items;
    for (const Field& field : fieldsOf(*type->cls)) items.push_back(fieldType(field, type));
    found = tuple(std::move(items));
  }
  return found && found->is(TypeKind::Tuple) ? found : nullptr;
}

TypeRef Analyzer::asSubclass(TypeRef wide, const Class& subclass) {
  TypeRef own = ownInstance(subclass);
  TypeRef seen = wide->is(TypeKind::Instance) ? asAncestor(own, wide->cls) : nullptr;
  Types arguments(subclass.typeParameters.size(), unknown);
  for (size_t i = 0; seen && i < seen->arguments.size(); ++i) {
    const auto parameter = std::ranges::find(subclass.typeParameters, seen->arguments[i]->variable);
    if (parameter != subclass.typeParameters.end() && wide->argument(i))
      arguments[parameter - subclass.typeParameters.begin()] = wide->argument(i);
  }
  return instanceOf(subclass, std::move(arguments));
}

std::vector<Field> Analyzer::fieldsOf(const Class& cls) {
  prepare(cls);
  std::vector<Field> fields;
  for (auto ancestor = cls.ancestors.rbegin(); ancestor != cls.ancestors.rend(); ++ancestor) {
    const Class& owner = *(*ancestor)->cls;
    const bool isRecord =
        owner.isNamedTuple && owner.ancestors.size() > 1 && owner.ancestors[1]->cls->name == "NamedTuple";
    if (!owner.isDataclass && !owner.isTypedDict && !isRecord) continue;
    bool isKeywordOnly = std::ranges::any_of(owner.node.list("decorator_list"),
                                             [](Node each) { return hasFlag(each, "kw_only", true); });
    std::map<Span, std::pair<const Symbol*, const Declaration*>> annotated;
    for (const auto& [name, symbol] : owner.scope->symbols) {
      const auto declared = std::ranges::find_if(symbol.declarations, [&](const Declaration& each) {
        return each.annotation && each.scope == owner.scope;
      });
      if (declared != symbol.declarations.end()) annotated[declared->node.span()] = {&symbol, &*declared};
    }
    for (const auto& [symbol, declaration] : annotated | std::views::values) {
      const std::string qualifier = qualifierOf(declaration->annotation, *owner.scope);
      isKeywordOnly |= qualifier == "KW_ONLY";
      if (isOneOf(qualifier, "KW_ONLY ClassVar")) continue;
      const Node value = declaration->value;
      Field field{symbol, &owner, bool(value), isKeywordOnly};
      if (owner.isTypedDict) {
        field.hasDefault = qualifier == "NotRequired" || qualifier == "ReadOnly" ||
                           declaration->annotation.isString() ||
                           (qualifier != "Required" && hasFlag(owner.node, "total", false));
      } else if (value.is(Kind::Call) && lastName(value) == "field") {
        field.hasDefault =
            keywordOf(value, "default") || keywordOf(value, "default_factory") || keywordOf(value, "");
        field.isInitialized = !hasFlag(value, "init", false);
        field.isKeywordOnly =
            hasFlag(value, "kw_only", true) || (isKeywordOnly && !hasFlag(value, "kw_only", false));
      }
      const auto same = std::ranges::find_if(
          fields, [&](const Field& each) { return each.symbol->name == field.symbol->name; });
      if (same == fields.end()) {
        fields.push_back(field);
      } else {
        // The class attribute that held the old default is still found.
        field.hasDefault |= !value && owner.isDataclass && same->hasDefault;
        *same = field;
      }
    }
  }
  return fields;
}

TypeRef Analyzer::fieldType(const Field& field, TypeRef instance) {
  TypeRef declared = declaredType(*field.symbol);
  if (!declared) return unknown;
  for (TypeRef ancestor : instance->cls->ancestors)
    if (ancestor->cls == field.owner) declared = substitute(declared, argumentsOf(ancestor));
  Substitution values = argumentsOf(instance);
  values.emplace_back(&selfVariable, instance);
  return substitute(declared, values);
}

bool Analyzer::isEnumMember(const Symbol& symbol) {
  const Class* cls = symbol.scope->cls;
  const Declaration& first = symbol.declarations[0];
  if (!cls || !cls->isEnum || symbol.isInstanceAttribute || first.kind != Declaration::Kind::Variable)
    return false;
  if (symbol.name.starts_with("__") || (symbol.name.starts_with('_') && symbol.name.ends_with('_')))
    return false;
  if (first.value.is(Kind::Lambda) ||
      isOneOf(lastName(first.value), "nonmember property staticmethod classmethod"))
    return false;
  return first.value || !first.annotation;
}

TypeRef Analyzer::expandValues(TypeRef type) {
  return map(type, [&](TypeRef each) {
    if (each->is(TypeKind::Guard)) each = named("builtins.bool");
    if (!each->is(TypeKind::Instance)) return each;
    Types values;
    if (each->isOf("builtins.bool")) {
      values = {literal(*each->cls, "True", false), literal(*each->cls, "False", false)};
    } else if (each->cls->isEnum && !each->cls->derivesFrom("enum.Flag")) {
      for (const auto& [name, symbol] : each->cls->scope->symbols)
        if (isEnumMember(symbol) && !symbol.declarations[0].value.is(Kind::Name))
          values.push_back(literal(*each->cls, name, false));
    }
    if (values.size() < 2 || values.size() > 200) return values.size() == 1 ? values[0] : each;
    // `unite` would make a `bool` again of its two values.
    return intern({.kind = TypeKind::Union, .arguments = std::move(values)});
  });
}

} // namespace hasten::check::inference
