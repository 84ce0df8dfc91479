// Reads a class statement in the order that CPython runs it: bases, body, metaclass, decorators. Then it
// weakens what the rest of the project may change.
#include "lower/classes.h"

#include "lower/directives.h"
#include "support/host_exceptions.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Scope;

/// With one of these, making an instance or touching its attributes is no longer what it seems.
constexpr std::string_view kIntrusive[] = {
    "__new__",     "__del__",      "__getattr__",         "__getattribute__",
    "__setattr__", "__delattr__",  "__init_subclass__",   "__class__",
    "__dict__",    "__qualname__", "__abstractmethods__", "_is_protocol"};
/// In the order that `total_ordering` prefers them.
constexpr const char* kOrderings[] = {"__lt__", "__le__", "__gt__", "__ge__"};
constexpr const char* kReflectedOperators[] = {
    "__radd__",    "__rsub__",    "__rmul__",    "__rtruediv__", "__rfloordiv__", "__rmod__", "__rpow__",
    "__rmatmul__", "__rlshift__", "__rrshift__", "__rand__",     "__ror__",       "__rxor__"};

/// The C3 merge. Nothing if the orders conflict.
template <class T>
std::optional<std::vector<T>> merged(std::vector<std::vector<T>> orders) {
  std::vector<T> result;
  while (std::erase(orders, std::vector<T>()), !orders.empty()) {
    const auto next = std::ranges::find_if(orders, [&](const std::vector<T>& candidate) {
      return std::ranges::none_of(orders, [&](const std::vector<T>& order) {
        return llvm::is_contained(llvm::drop_begin(order), candidate.front());
      });
    });
    if (next == orders.end()) return std::nullopt;
    result.push_back(next->front());
    for (std::vector<T>& order : orders) std::erase(order, result.back());
  }
  return result;
}

} // namespace

const ClassReader::Class* ClassReader::Class::provider(const std::string& name) const {
  const auto has = [&](const Class* cls) {
    return cls->shape.members.contains(name) || (cls->shape.slots && cls->shape.slots->contains(name));
  };
  if (has(this)) return this;
  const auto found = std::ranges::find_if(inherited, has);
  return found == inherited.end() ? nullptr : *found;
}

const ClassMember* ClassReader::Class::find(const std::string& name) const {
  const Class* cls = provider(name);
  return cls && cls->shape.members.contains(name) ? &cls->shape.members.at(name) : nullptr;
}

std::optional<ClassShape> ClassReader::read(const syntax::ProjectModule& module, const Scope& scope) {
  const Class* cls = classOf(module, scope);
  return cls ? std::optional(cls->shape) : std::nullopt;
}

const ClassReader::Class* ClassReader::classOf(const syntax::ProjectModule& module, const Scope& scope) {
  const auto [found, added] = classes_.try_emplace(&scope);
  if (added) {
    auto cls = std::make_unique<Class>(module, scope);
    if (build(*cls)) found->second = std::move(cls);
  }
  return found->second.get();
}

const ClassReader::Class* ClassReader::classOf(const syntax::Meaning& meaning) {
  if (!meaning.statement.is(Kind::ClassDef)) return nullptr;
  return classOf(*meaning.module, meaning.module->file->scopes->openedBy(meaning.statement));
}

bool ClassReader::build(Class& cls) {
  const Scope& scope = cls.scope;
  ClassShape& shape = cls.shape;
  const Scope* outer = scope.node.typeParameters().empty() ? scope.parent : scope.parent->parent;
  if (outer->kind != Scope::Kind::Module || exposures_.dynamic.contains(&cls.module) ||
      exposures_.needsFrame.contains(&scope) || !scope.declaredGlobal.empty() || !readBases(cls) ||
      !readBody(cls))
    return false;
  if (std::ranges::any_of(kIntrusive,
                          [&](std::string_view name) { return shape.members.contains(std::string(name)); }))
    return false;

  if (shape.sort == Sort::NamedTuple) {
    if (!readNamedTuple(cls)) return false;
  } else if (shape.sort == Sort::Enum || shape.sort == Sort::IntEnum) {
    if (!readEnum(cls)) return false;
  } else if (const auto equality = shape.members.find("__eq__"); equality != shape.members.end()) {
    const bool isCertain = equality->second.kind != MemberKind::Unknown;
    shape.members.try_emplace("__hash__", isCertain ? ClassMember{MemberKind::Constant, {}, constants_.none()}
                                                    : ClassMember{});
  }
  if (!findAbstractMethods(cls) || !readDecorators(cls)) return false;
  shape.methodsLeak |= leaksMethods(cls);

  // A store to such a class is refused.
  if (shape.sort == Sort::Exception) return true;
  std::vector<std::string> lineage{scope.name()};
  for (const Class* ancestor : cls.inherited) lineage.push_back(ancestor->scope.name());
  return applyStores(cls, lineage);
}

bool ClassReader::readBases(Class& cls) {
  const Node definition = cls.scope.node;
  const auto meaning = [&](Node node) { return meanings_.of(cls.module, *cls.scope.parent, node); };
  for (const Node keyword : definition.list("keywords")) {
    if (keyword.name("arg") != "metaclass" || meaning(keyword["value"]).libraryName() != "abc.ABCMeta")
      return false;
    cls.hasAbcMeta = true;
  }

  const Ancestor generic = std::string("typing.Generic");
  std::vector<Ancestor> direct;
  std::vector<std::vector<Ancestor>> orders;
  const syntax::Nodes bases = definition.list("bases");
  for (const Node base : bases) {
    const bool hasArguments = base.is(Kind::Subscript);
    const syntax::Meaning named = meaning(hasArguments ? base["value"] : base);
    const std::string library = named.libraryName();
    // `Generic[T]` steps aside for a later base that brings it.
    if (hasArguments) std::erase(direct, generic);
    if (const Class* own = classOf(named)) {
      if (own->shape.sort == Sort::Exception && base == bases.front()) {
        cls.shape.sort = Sort::Exception;
        cls.shape.builtinBase = own->shape.builtinBase;
      } else if (own->shape.sort > Sort::Dataclass || (hasArguments && own->provider("__class_getitem__"))) {
        return false;
      }
      cls.bases.push_back(own);
      cls.hasAbcMeta |= own->hasAbcMeta;
      direct.emplace_back(own);
    } else if (library == "abc.ABC" || library == "typing.Protocol" || library == "typing.Generic") {
      cls.hasAbcMeta |= library != "typing.Generic";
      cls.isProtocol |= library == "typing.Protocol";
      direct.emplace_back(library);
    } else if (library == "typing.NamedTuple") {
      cls.shape.sort = Sort::NamedTuple;
    } else if ((library == "enum.Enum" || library == "enum.IntEnum") && bases.size() == 1) {
      cls.shape.sort = library == "enum.Enum" ? Sort::Enum : Sort::IntEnum;
    } else if (cls.shape.sort == Sort::Exception && isPlainException(library) && bases.size() == 2) {
      cls.shape.secondBase = library;
    } else if (isStandalone && isPlainException(library) && bases.size() == 1) {
      cls.shape.sort = Sort::Exception;
      cls.shape.builtinBase = library;
    } else if (library != "builtins.object") {
      return false;
    }
  }
  if (cls.shape.sort == Sort::Exception && bases.size() != (cls.shape.secondBase.empty() ? 1 : 2))
    return false;
  if (cls.shape.sort != Sort::Plain &&
      ((!cls.bases.empty() && cls.shape.sort != Sort::Exception) || cls.hasAbcMeta))
    return false;
  if (!definition.typeParameters().empty()) direct.push_back(generic);
  if (cls.isProtocol) std::erase(direct, generic);

  for (const Ancestor& base : direct) {
    std::vector<Ancestor>& order = orders.emplace_back(1, base);
    if (const auto* own = std::get_if<const Class*>(&base)) llvm::append_range(order, (*own)->ancestors);
    if (base == Ancestor(std::string("typing.Protocol"))) order.push_back(generic);
  }
  orders.push_back(direct);
  const std::optional<std::vector<Ancestor>> ancestors = merged(std::move(orders));
  if (!ancestors) return false;
  cls.ancestors = *ancestors;
  cls.shape.mro = {ids_.at(&cls.scope)};
  bool followsProtocol = false;
  for (const Ancestor& ancestor : cls.ancestors) {
    if (!std::holds_alternative<const Class*>(ancestor)) continue;
    const Class* own = cls.inherited.emplace_back(std::get<const Class*>(ancestor));
    cls.shape.mro.push_back(own->shape.mro.front());
    // A protocol is given an `__init__` that ends a chain of `super().__init__()`.
    if (followsProtocol && own->shape.members.contains("__init__")) return false;
    followsProtocol |= own->isProtocol;
  }
  return true;
}

bool ClassReader::readDecorators(Class& cls) {
  ClassShape& shape = cls.shape;
  const syntax::Nodes decorators = cls.scope.node.list("decorator_list");
  for (const Node decorator : llvm::reverse(decorators)) {
    if (isDirective(meanings_, cls.module, cls.module.file->scopes->module(), decorator)) continue;
    const bool isCall = decorator.is(Kind::Call);
    const std::string name =
        meanings_.of(cls.module, cls.module.file->scopes->module(), isCall ? decorator["func"] : decorator)
            .libraryName();
    if (name == "dataclasses.dataclass") {
      if (shape.sort != Sort::Plain || cls.isProtocol || !readDataclass(cls, decorator) ||
          !findAbstractMethods(cls))
        return false;
    } else if (name == "functools.total_ordering" && !isCall) {
      if (!addOrdering(cls)) return false;
    } else if (isCall ||
               (name != "typing.final" && name != "typing.runtime_checkable" && name != "enum.unique")) {
      return false;
    }
  }
  if (cls.isDecoratedDataclass) return true;
  for (const Class* ancestor : llvm::reverse(cls.inherited)) {
    if (!ancestor->isDecoratedDataclass) continue;
    // Such a subclass can be given any attribute but the fields.
    if (ancestor->shape.frozen) return false;
    shape.sort = Sort::Dataclass;
    shape.fields = ancestor->shape.fields;
  }
  return true;
}

bool ClassReader::addOrdering(Class& cls) {
  ClassShape& shape = cls.shape;
  if (shape.sort == Sort::NamedTuple || shape.sort == Sort::IntEnum || shape.totalOrdering) return false;
  shape.totalOrdering = true;
  for (const char* name : kOrderings) {
    const ClassMember* member = cls.find(name);
    if (!member)
      shape.members[name] = {MemberKind::Derived};
    else if (member->kind == MemberKind::Unknown)
      return false;
    else if (shape.orderingRoot.empty())
      shape.orderingRoot = name;
  }
  return !shape.orderingRoot.empty();
}

bool ClassReader::findAbstractMethods(Class& cls) const {
  if (!cls.hasAbcMeta) return true;
  if (!cls.mayBeMarked.empty() || uses_.attributesStored.contains("__isabstractmethod__")) return false;
  cls.abstractMethods = cls.marked;
  for (const Class* base : cls.bases) {
    for (const std::string& name : base->abstractMethods) {
      const Class* provider = cls.provider(name);
      if (!provider || provider->mayBeMarked.contains(name) || provider->assigned.contains(name))
        return false;
      if (provider->marked.contains(name)) cls.abstractMethods.insert(name);
    }
  }
  // A protocol with an `__init__` of its own can be instantiated.
  cls.shape.abstract = !cls.abstractMethods.empty() || (cls.isProtocol && !cls.provider("__init__"));
  cls.shape.virtualSubclasses = cls.isProtocol || uses_.registers;
  return true;
}

/// True if the store cannot put a descriptor where there was none.
bool ClassReader::keepsPlain(const AttributeStore& store) {
  if (store.deletes) return true;
  if (!store.value) return false;
  const Value value = valueOf(*store.module, *store.scope, store.value);
  if (!store.augments) return value != Value::Anything;
  return value == Value::Builtin ||
         std::ranges::none_of(kReflectedOperators, [&](const char* name) { return uses_.defines(name); });
}

bool ClassReader::applyStores(Class& cls, const std::vector<std::string>& lineage) {
  ClassShape& shape = cls.shape;
  const auto isPlain = [](const ClassMember& member) {
    return member.kind == MemberKind::Constant || member.kind == MemberKind::Variable;
  };
  const auto hasUnknown = [](const Class* other) {
    return std::ranges::any_of(other->shape.members,
                               [](auto& entry) { return entry.second.kind == MemberKind::Unknown; });
  };
  for (const AttributeStore* store :
       uses_.storesOn(lineage, hasUnknown(&cls) || std::ranges::any_of(cls.inherited, hasUnknown))) {
    if (store->name.empty() || isSpecial(store->name) || store->name == "_is_protocol") return false;
    // The name that `setattr` is given is not mangled.
    for (const std::string& name : {store->name, store->scope->mangle(store->name)}) {
      const bool isNew = !shape.members.contains(name) && !(shape.slots && shape.slots->contains(name));
      ClassMember& member = shape.members[name];
      const bool mayBeAbsent = isNew || member.mayBeAbsent || store->deletes;
      // An operator of an instance may give anything.
      const bool staysPlain = (isNew || isPlain(member)) && keepsPlain(*store) &&
                              !(store->augments && cls.instances.contains(name));
      if (member.kind == MemberKind::Constant) member.start = ClassMember::Start::Constant;
      member.kind = MemberKind::Variable;
      member.mayBeAbsent = mayBeAbsent;
      if (!staysPlain) member = {};
      cls.assigned.insert(name);
    }
  }

  // Where a Variable is absent, a descriptor further on shows through.
  std::vector<const Class*> order{&cls};
  llvm::append_range(order, cls.inherited);
  for (const Class* owner : order)
    for (const std::string& name : owner->assigned) {
      const ClassMember* first = cls.find(name);
      const auto hasDescriptor = [&](const Class* other) {
        const auto found = other->shape.members.find(name);
        return found != other->shape.members.end() ? !isPlain(found->second)
                                                   : other->shape.slots && other->shape.slots->contains(name);
      };
      if (first && first->mayBeAbsent &&
          (shape.sort > Sort::Dataclass || std::ranges::any_of(order, hasDescriptor)))
        shape.members[name] = {};
    }

  const SourceFunctionId id = shape.mro.front();
  return std::ranges::none_of(shape.fields, [&](const ClassField& field) {
    return field.owner == id && cls.assigned.contains(field.name) &&
           (shape.sort == Sort::NamedTuple || field.defaultKind == ClassField::Default::ClassAttribute);
  });
}

} // namespace hasten::lower
