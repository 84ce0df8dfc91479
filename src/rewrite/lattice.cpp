#include "rewrite/lattice.h"

namespace hasten::rewrite {
namespace {

/// Past these an annotation is no help to a reader. They also end the growth of a recursive type.
constexpr size_t kMostMembers = 5;
constexpr unsigned kLargestType = 24, kDeepestType = 5;

int numericRank(TypeRef type) {
  int rank = 0;
  for (const char* name : {"builtins.bool", "builtins.int", "builtins.float", "builtins.complex"})
    if (++rank; type->isOf(name)) return rank;
  return 0;
}

unsigned depthOf(TypeRef type) {
  unsigned depth = 0;
  for (TypeRef argument : type->arguments) depth = std::max(depth, depthOf(argument));
  return type->is(TypeKind::Union) ? depth : depth + 1;
}

Node originOf(TypeRef function) {
  if (function->function) return function->function->node;
  return function->parameters.empty() ? Node() : function->parameters[0].node;
}

} // namespace

Lattice::Lattice(const Program& program) : program_(program), workspace_(program.workspace) {
  for (const auto& module : program.modules)
    for (Node node : module->nodes()) {
      if (node.is(Kind::Attribute) && !(node["value"].is(Kind::Name) && node["value"].name("id") == "self"))
        attributes_.insert(node.name("attr"));
      Nodes annotations = node.is(Kind::AnnAssign) ? Nodes{node["annotation"]} : Nodes();
      if (isDefinition(node)) {
        annotations.push_back(node["returns"]);
        for (Node parameter : syntax::parametersOf(node)) annotations.push_back(parameter["annotation"]);
      }
      std::erase(annotations, Node());
      for (Node annotation : annotations)
        for (Node part : nodesUnder(annotation))
          if (part.is(Kind::Name) || part.isString())
            declaredNames_.insert(part.name(part.isString() ? "value" : "id"));
    }
}

bool Lattice::isMapping(TypeRef type) {
  return type->is(TypeKind::Instance) &&
         isOneOf(type->cls->fullName, {"builtins.dict", "collections.defaultdict", "collections.OrderedDict",
                                       "collections.Counter"});
}

bool Lattice::isMutableContainer(TypeRef type) {
  return isMapping(type) || type->isOf("builtins.list") || type->isOf("builtins.set") ||
         type->isOf("collections.deque");
}

bool Lattice::isHollow(TypeRef type) {
  return type->is(TypeKind::Never) || std::ranges::any_of(type->arguments, isHollow);
}

TypeRef Lattice::withArguments(TypeRef type, Types arguments) const {
  return type->is(TypeKind::Tuple) ? workspace_.tuple(std::move(arguments))
                                   : workspace_.instance(*type->cls, std::move(arguments));
}

TypeRef Lattice::general(TypeRef type) const {
  switch (type->kind) {
  case TypeKind::Never:
  case TypeKind::None:
  case TypeKind::Function: return type;
  case TypeKind::Literal: return workspace_.instance(*type->cls);
  case TypeKind::Guard: return workspace_.instance("builtins.bool");
  case TypeKind::Module: return workspace_.instance("types.ModuleType");
  case TypeKind::Class: return type->hasUnknown || type->hasVariables ? workspace_.unknown() : type->plain;
  case TypeKind::Variable:
    return !type->variable->symbol && type->variable->bound ? general(type->variable->bound)
                                                            : workspace_.unknown();
  case TypeKind::Unknown:
  case TypeKind::Any:
  case TypeKind::Overloads: return workspace_.unknown();
  case TypeKind::Union: {
    TypeRef result = never();
    for (TypeRef member : type->arguments) result = join(result, general(member));
    return result;
  }
  case TypeKind::Instance:
  case TypeKind::Tuple: break;
  }
  if (type->marker("Elements")) return workspace_.unknown();
  const std::string& name = type->cls->fullName;
  const std::string home = name.substr(0, name.find('.'));
  if (name == "typing.Generator" || name == "types.GeneratorType" ||
      (isOneOf(home, {"builtins", "itertools", "_collections_abc"}) &&
       workspace_.findMember(*type->cls, "__next__")))
    return general(workspace_.instance("typing.Iterator", {workspace_.itemType(type)}));
  Types arguments;
  for (TypeRef argument : type->arguments) {
    arguments.push_back(general(argument));
    if (arguments.back()->is(TypeKind::Unknown)) return arguments.back();
  }
  if (name == "_collections_abc.dict_keys") return workspace_.instance("typing.KeysView", {arguments[0]});
  if (name == "_collections_abc.dict_values") return workspace_.instance("typing.ValuesView", {arguments[1]});
  if (name == "_collections_abc.dict_items") return workspace_.instance("typing.ItemsView", arguments);
  return withArguments(type, arguments);
}

std::vector<const check::Class*> Lattice::basesOf(const check::Class& cls) const {
  std::vector<const check::Class*> bases;
  for (TypeRef ancestor : cls.ancestors)
    if (ancestor->cls && ancestor->cls != &cls && program_.owns(*ancestor->cls) &&
        ancestor->arguments.empty())
      bases.push_back(ancestor->cls);
  return bases;
}

/// True if nothing that the program does with a `cls` needs more than a `base` has.
bool Lattice::canStandFor(const check::Class& base, const check::Class& cls) const {
  for (TypeRef ancestor : cls.ancestors) {
    if (!ancestor->cls || base.derivesFrom(*ancestor->cls)) continue;
    if (declaredNames_.contains(ancestor->cls->name)) return false;
    for (const auto& [name, symbol] : ancestor->cls->scope->symbols)
      if ((attributes_.contains(name) ||
           (isDunder(name) && !isOneOf(name, {"__slots__", "__match_args__"}))) &&
          !workspace_.findMember(base, name))
        return false;
  }
  return true;
}

TypeRef Lattice::merge(TypeRef first, TypeRef second) const {
  if (first->plain == second->plain) return first;
  // A lambda has a new type whenever more is known of its parameters.
  if (first->is(TypeKind::Function) && second->is(TypeKind::Function))
    return originOf(first) == originOf(second) &&
                   (originOf(first) || (first->parameters.empty() && second->parameters.empty()))
               ? second
               : nullptr;
  if (!first->is(TypeKind::Instance, TypeKind::Tuple) || !second->is(TypeKind::Instance, TypeKind::Tuple))
    return nullptr;
  if (numericRank(first) && numericRank(second))
    return numericRank(first) > numericRank(second) ? first : second;
  if (first->cls == second->cls) {
    Types arguments = first->arguments;
    if (first->kind == second->kind && arguments.size() == second->arguments.size()) {
      for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = join(arguments[i], second->arguments[i]);
      return withArguments(first, arguments);
    }
    // Tuples of different lengths.
    TypeRef item = never();
    for (TypeRef tuple : {first, second})
      for (TypeRef argument : tuple->arguments) item = join(item, argument);
    return workspace_.instance(*first->cls, {item});
  }
  if (workspace_.isAssignable(second, first) && !isHollow(first)) return first;
  if (workspace_.isAssignable(first, second) && !isHollow(second)) return second;
  for (const check::Class* base : basesOf(*first->cls))
    if (second->cls->derivesFrom(*base) && canStandFor(*base, *first->cls) &&
        canStandFor(*base, *second->cls))
      return workspace_.instance(*base);
  return nullptr;
}

TypeRef Lattice::join(TypeRef first, TypeRef second) const {
  if (first == second || second->is(TypeKind::Never)) return first;
  if (first->is(TypeKind::Unknown) || second->is(TypeKind::Unknown)) return workspace_.unknown();
  Types members = first->is(TypeKind::Never) ? Types() : first->members();
  for (TypeRef added : second->members()) {
    size_t place = members.size();
    for (size_t i = members.size(); i-- > 0;)
      if (TypeRef merged = merge(members[i], added)) {
        added = merged;
        members.erase(members.begin() + i);
        place = i;
      }
    if (!added->is(TypeKind::Function) && std::ranges::count(added->arguments, workspace_.unknown()))
      return workspace_.unknown();
    members.insert(members.begin() + place, added);
  }
  if (members.size() > kMostMembers) return workspace_.unknown();
  const TypeRef result = workspace_.unite(members);
  return result->size > kLargestType || depthOf(result) > kDeepestType ? workspace_.unknown() : result;
}

TypeRef Lattice::view(TypeRef type) const {
  Types members;
  for (TypeRef member : type->members())
    members.push_back(
        member->isOf("builtins.list")   ? workspace_.instance("typing.Sequence", member->arguments)
        : member->isOf("builtins.dict") ? workspace_.instance("typing.Mapping", member->arguments)
        : member->isOf("builtins.set")  ? workspace_.instance("typing.AbstractSet", member->arguments)
                                        : member);
  return workspace_.unite(members);
}

} // namespace hasten::rewrite
