// The attributes of the user's classes, of their native instances, and of named tuples and enums.
//
// The class itself is CPython's, and so are the instances that Python code makes. An instance that native
// code makes is a struct for as long as its flow class does not escape. A field that may not be set can also
// be Nothing, which is what zeroed memory says.

#include "specialize/interpreter.h"

namespace hasten::specialize {

using ir::Op;
using MemberKind = ClassMember::Kind;

Val Interpreter::classVal(ClassBody cls, bool mayFail) {
  const SourceFunction& source = program_.functions[cls];
  assumeClass(source.module, source.name, cls);
  return {Type::ofKnown({.what = Known::What::Class, .id = cls.index}),
          lookUp(Op::FixedGlobal, source.module, source.name, mayFail).parts};
}

Val Interpreter::classOf(const Val& self) {
  if (!self.type.is(Kind::Struct)) return classVal(soleClassOf(self), false);
  return byClass(self, [&](ClassBody cls) { return classVal(cls, false); });
}

ClassBody Interpreter::soleClassOf(const Val& value) const {
  const Type& type = value.type;
  if (type.is(Kind::Tuple) && type.tuple.name)
    return ClassBody(ir::parseWide(constants_[type.tuple.name].text).value());
  const bool isMember = type.is(Kind::Known) && type.known.what == Known::What::Member;
  return isMember ? world_.classes.enumerator(type.known).first : ClassBody();
}

std::optional<Val> Interpreter::getAttribute(const Val& owner, const std::string& name) {
  if (owner.type.is(Kind::Struct)) return loadAttribute(owner, name);
  if (owner.type.is(Kind::Known) && owner.type.known.what == Known::What::Several)
    return splitKnown(owner, [&](const Val& chosen) {
      return dispatch("__getattr__", Op::GetAttribute, {chosen, stringVal(name)});
    });
  if (isEnum(owner.type, ClassShape::Sort::IntEnum)) {
    if (program_.isStandalone && name == "name")
      return unbox(callRuntime("builtin_attribute", {owner, stringVal(name)}).part(), Type::of(Kind::Str));
    return name == "value" ? std::optional(asNumber(owner)) : std::nullopt;
  }
  if (owner.type.is(Kind::Known) && owner.type.known.what == Known::What::Class)
    return classAttribute(owner, name);
  if (isSuper(owner) && isExceptionClass(owner.items()[0])) {
    const ClassBody cls(owner.items()[0].type.known.id);
    if (name != "__init__" || world_.classes.find(cls, name, cls) != nullptr) return std::nullopt;
    return callHook("standalone.exception.__initializer__", owner.items()[1]);
  }
  if (isSuper(owner)) return superAttribute(owner, name);
  if (program_.isStandalone && owner.type.is(Kind::Object)) return exceptionAttribute(owner, name);
  if (owner.type.is(Kind::Known) && owner.type.known.what == Known::What::Function && name == "__name__") {
    // Python could rename it.
    const SourceFunctionId function(owner.type.known.id);
    if (!world_.isExposed(function)) return stringVal(program_.functions[function].name);
  }
  if (const ClassBody cls = soleClassOf(owner)) {
    if (name == "__class__") return classVal(cls, false);
    const ClassMember* member = world_.classes.find(cls, name);
    if (member != nullptr && member->kind == MemberKind::Property && member->function)
      return callMember(owner, name, cls, {});
    if (member != nullptr)
      return member->kind == MemberKind::Constant ? std::optional(constantVal(member->constant))
                                                  : std::nullopt;
    return owner.type.is(Kind::Tuple) ? namedItem(owner, name) : enumAttribute(owner, name);
  }
  const bool hasMethod = !name.starts_with("__") && !owner.type.has({Kind::Object, Kind::Known}) &&
                         !modelKey(owner.type, name).empty();
  return hasMethod && !inPrelude() ? boundMethod(owner, name) : std::nullopt;
}

std::optional<Val> Interpreter::superAttribute(const Val& proxy, const std::string& name) {
  if (findsMethod(proxy, name)) return boundMethod(proxy, name);
  const std::vector<Val> items = proxy.items();
  const ClassBody after(items[0].type.known.id);
  const auto hasGetter = [&](ClassBody cls) {
    const ClassMember* member = world_.classes.find(cls, name, after);
    return member != nullptr && member->kind == MemberKind::Property && member->function;
  };
  if (!std::ranges::all_of(classesOf(items[1]), hasGetter)) return std::nullopt;
  const auto get = [&](ClassBody cls) {
    return callMember(items[1], name, world_.classes.ownerOf(cls, name, after), {});
  };
  return byMember(items[1], name, get, after);
}

std::optional<Val> Interpreter::classAttribute(const Val& owner, const std::string& name) {
  const ClassBody cls(owner.type.known.id);
  if (const std::optional<Known> member = world_.classes.enumerator(cls, name)) return enumVal(*member);
  if (name == "__name__" && !program_.attributesStored.contains(name)) return stringVal(typeName(cls));
  if (program_.isStandalone && (name == "__module__" || name == "__qualname__") &&
      world_.classes.find(cls, name) == nullptr)
    return stringVal(name == "__module__" ? program_.modules[program_.functions[cls].module].name
                                          : typeName(cls));
  const ClassMember* member = world_.classes.find(cls, name);
  if (member != nullptr && member->kind == MemberKind::Constant) return constantVal(member->constant);
  if (member == nullptr || member->kind != MemberKind::Variable) return std::nullopt;
  if (Statics* statics = classVariable(cls, name)) return loadStatics(*statics);
  return objectOp(Op::GetAttribute, {objectVal(owner.part()), stringVal(name)});
}

std::string Interpreter::typeName(ClassBody cls) const { return program_.functions[cls].qualifiedName; }

void Interpreter::raiseNoAttribute(const Val& self, ClassBody cls, const std::string& name) {
  if (program_.dialect != nullptr &&
      flow_.fieldKinds(self.type.native(), name, ClassSet::of({cls.index})) == Kind::Nothing)
    refuseWithoutCPython(askDialect("missing", {stringVal(typeName(cls)), stringVal(name)}));
  // CPython suggests a similar attribute for one that is misspelt, which takes a real instance.
  const auto isThis = [&](const std::string& spelled) { return mayMangleTo(spelled, name); };
  if (name.starts_with("__") ||
      (!world_.classes.isDeclared(name) && !program_.attributesStored.contains(name) &&
       std::ranges::none_of(program_.attributesStored, isThis)))
    box(self);
  const SourceFunction& source = program_.functions[cls];
  const bool qualified =
      program_.pythonVersion >= 313 && world_.classes.hasSlot(cls, name) && source.module.index != 0;
  raise("AttributeError", "'" + (qualified ? program_.modules[source.module].name + "." : "") + source.name +
                              "' object has no attribute '" + name + "'");
}

Val Interpreter::attributeFromClass(const Val& self, ClassBody cls, const std::string& name) {
  const ClassMember* member = world_.classes.find(cls, name);
  if (member == nullptr) raiseNoAttribute(self, cls, name);
  if (member->kind == MemberKind::Constant) return constantVal(member->constant);
  if (member->kind == MemberKind::Property && member->function) return callMember(self, name, cls, {});
  if (member->kind == MemberKind::CachedProperty && world_.classes.allowsField(cls, name)) {
    const Val value = callMember(self, name, cls, {});
    storeField(self, name, value, true);
    return value;
  }
  // A member that is always there is what every class of this group finds.
  if (member->kind == MemberKind::Variable && !member->mayBeAbsent) {
    Val value = classAttribute(classVal(cls, false), name).value();
    // A function would have to be bound.
    const auto isFunction = [](const Known& known) { return known.what == Known::What::Function; };
    if (member->start == ClassMember::Start::Computed &&
        (value.type.has(Kind::Closure) || std::ranges::any_of(value.type.known.each(), isFunction)))
      refuseWithoutCPython();
    return value;
  }
  if (member->kind == MemberKind::Variable) {
    const auto absent = [&]() -> Val { objectOp(Op::Catch, {}), raiseNoAttribute(self, cls, name); };
    return attempt([&] { return classAttribute(classVal(cls, false), name).value(); }, absent);
  }
  if (member->kind == MemberKind::Method)
    if (std::optional<Val> closure = methodClosure(self, member->function)) return std::move(*closure);
  return objectOp(Op::GetAttribute, {self, stringVal(name)});
}

Val Interpreter::loadAttribute(const Val& self, const std::string& name, bool optional) {
  if (name == "__class__") return classOf(self);
  const auto fromClasses = [&] {
    return byMember(self, name, [&](ClassBody cls) {
      return optional && world_.classes.find(cls, name) == nullptr
                 ? nothing()
                 : attributeFromClass(refined(self), cls, name);
    });
  };
  const auto kindsIn = [&](const ClassSet& classes) {
    return flow_.fieldKinds(self.type.native(), name, classes);
  };
  const auto fromField = [&] {
    const Kinds kinds = kindsIn(refined(self).type.classes()) - Kind::Nothing;
    const Val field = loadField(self, name);
    const ir::ValueId unset = alwaysHas(self, name) ? emit_.boolConstant(false) : test(field, Kind::Nothing);
    if (!emit_.truthOf(unset)) emit_.markRare(unset);
    return choose(unset, fromClasses, [&] { return restricted(field, kinds); });
  };
  // A field is never stored under the name of a data descriptor, so where there is a field it can go first.
  const auto neverHas = [&](ClassBody cls) { return kindsIn(ClassSet::of({cls.index})) == Kind::Nothing; };
  return choose(hasClass(self, neverHas), fromClasses, fromField);
}

Val Interpreter::optionalAttribute(const Val& owner, const std::string& name) {
  const auto read = [&] {
    if (owner.type.is(Kind::Struct) && !name.starts_with("__")) return loadAttribute(owner, name, true);
    return dispatch("__getattr__", Op::GetAttribute, {owner, stringVal(name)});
  };
  return attempt(read, [&] {
    const Val error = objectOp(Op::Catch, {});
    const Val cls = knownVal(Known::What::Builtin, constants_.builtin("builtins.AttributeError").index);
    return choose(objectOp(Op::ExceptionMatches, {error, cls}).part(), nothing,
                  [&]() -> Val { reraise(error); });
  });
}

bool Interpreter::alwaysHas(const Val& self, const std::string& name) {
  return std::ranges::all_of(classesOf(self), [&](ClassBody cls) { return world_.alwaysHas(cls, name); });
}

bool Interpreter::setAttribute(const Val& owner, const std::string& name, const Val& value) {
  if (owner.type.is(Kind::Known) && owner.type.known.what == Known::What::Class) {
    const ClassMember* member = world_.classes.find(ClassBody(owner.type.known.id), name);
    if (member == nullptr || member->kind != MemberKind::Variable) return false;
    if (Statics* statics = classVariable(ClassBody(owner.type.known.id), name))
      storeClassVariable(ClassBody(owner.type.known.id), *statics, value);
    else
      objectOp(Op::SetAttribute, {objectVal(owner.part()), stringVal(name), value});
    return true;
  }
  if (program_.isStandalone && owner.type.is(Kind::Object))
    return setExceptionAttribute(owner, name, value), true;
  if (!owner.type.is(Kind::Struct)) return false;
  const auto isFrozen = [&](ClassBody cls) { return world_.classes.shapeOf(cls).frozen; };
  const auto assign = [&] { return storeAttribute(refined(owner), name, value), none(); };
  const auto refuse = [&]() -> Val {
    objectOp(Op::SetAttribute, {callHook("*.__snapshot__", refined(owner)), stringVal(name), none()});
    emit_.deadEnd();
  };
  choose(hasClass(owner, isFrozen), refuse, assign);
  return true;
}

void Interpreter::storeAttribute(const Val& self, const std::string& name, const Val& value) {
  const auto isField = [&](ClassBody cls) { return world_.classes.isField(cls, name); };
  const auto bySetter = [&](ClassBody cls) {
    const ClassMember* member = world_.classes.find(cls, name);
    const bool hasSetter = member != nullptr && member->kind == MemberKind::Property && member->setter;
    if (!hasSetter || !callAsMethod(member->setter, {{refined(self), value}}))
      objectOp(Op::SetAttribute, {self, stringVal(name), value});
    return none();
  };
  choose(
      hasClass(self, isField), [&] { return storeField(self, name, settle(value), true), none(); },
      [&] { return byMember(self, name, bySetter); });
}

} // namespace hasten::specialize
