// Calls of the methods of the user's classes: by name, bound, and through `super()`.

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;
using MemberKind = ClassMember::Kind;

/// A record whose name starts with this is a method, bound to its one item.
constexpr std::string_view kBound = "method ";

bool isCallable(const ClassMember* member) {
  return member != nullptr && (member->isMethod() || member->kind == MemberKind::StaticMethod ||
                               member->kind == MemberKind::ClassMethod);
}

} // namespace

bool Interpreter::isSuper(const Val& value) const {
  return value.type.is(Kind::Record) && modelPrefix(value.type) == "super";
}

Val Interpreter::makeSuper(const Val& callee, const Arguments& arguments) {
  const std::vector<Val>& given = arguments.values;
  if (given.size() == 2 && !arguments.keywords && isExceptionClass(given[0]) &&
      given[0].type.known.what == Known::What::Class && given[1].type.is(Kind::Object))
    if (const ClassId id = birth(Kind::Record, "super"); !flow_.escaped(id))
      return Val::ofItems(given, Kind::Record, id, constants_.string("super"));
  if (given.size() == 2 && !arguments.keywords && given[0].type.is(Kind::Known) &&
      given[0].type.known.what == Known::What::Class && given[1].type.is(Kind::Struct)) {
    const ClassBody cls(given[0].type.known.id);
    const ClassId id = birth(Kind::Record, "super");
    const ir::ValueId fits =
        hasClass(given[1], [&](ClassBody other) { return world_.classes.inherits(other, cls); });
    if (!flow_.escaped(id) && emit_.truthOf(fits) == true)
      return Val::ofItems(given, Kind::Record, id, constants_.string("super"));
  }
  return callObject(callee, none(), arguments, Handover::Itself);
}

/// True if `receiver.name(...)` is a call that callClassMethod can make, and so needs no lookup.
bool Interpreter::findsMethod(const Val& receiver, const std::string& name) {
  if (isSuper(receiver)) {
    const std::vector<Val> items = receiver.items();
    return isExceptionClass(items[0]) || std::ranges::all_of(classesOf(items[1]), [&](ClassBody cls) {
             const ClassMember* member = world_.classes.find(cls, name, ClassBody(items[0].type.known.id));
             if (member == nullptr) return name == "__init__";
             return member->kind == MemberKind::Method ||
                    (member->kind == MemberKind::Generated && name == "__init__");
           });
  }
  if (receiver.type.is(Kind::Known))
    return std::ranges::all_of(receiver.type.known.each(), [&](const Known& known) {
      if (known.what != Known::What::Class && known.what != Known::What::Member) return false;
      const ClassMember* member = world_.classes.find(
          known.what == Known::What::Class ? ClassBody(known.id) : world_.classes.enumerator(known).first,
          name);
      return isCallable(member) && member->function;
    });
  if (const ClassBody cls = soleClassOf(receiver))
    return name == "_replace" || isCallable(world_.classes.find(cls, name));
  if (!receiver.type.is(Kind::Struct) ||
      flow_.fieldKinds(receiver.type.native(), name, receiver.type.classes()) != Kind::Nothing)
    return false;
  const auto lookup = [&](ClassBody cls) { return world_.classes.find(cls, name); };
  const std::vector<ClassBody> all = classesOf(receiver);
  if (std::ranges::any_of(all,
                          [&](ClassBody cls) { return lookup(cls) != nullptr && !isCallable(lookup(cls)); }))
    return false;
  // A missing method is an error before the arguments are evaluated.
  const auto complain = [&](ClassBody cls) -> Val {
    if (lookup(cls) == nullptr) raiseNoAttribute(receiver, cls, name);
    emit_.deadEnd();
  };
  choose(
      hasClass(receiver, [&](ClassBody cls) { return lookup(cls) == nullptr; }),
      [&] { return byMember(receiver, name, complain); }, none);
  return true;
}

Val Interpreter::callClassMethod(const Val& receiver, const std::string& name, const Arguments& arguments) {
  if (receiver.type.is(Kind::Known))
    return splitKnown(receiver, [&](const Val& chosen) {
      const ClassBody cls = soleClassOf(chosen);
      return callMember(chosen, name, cls ? cls : ClassBody(chosen.type.known.id), arguments);
    });
  if (const ClassBody cls = soleClassOf(receiver))
    return name == "_replace" ? replaceItems(receiver, arguments)
                              : callMember(receiver, name, cls, arguments);
  if (isSuper(receiver)) {
    const std::vector<Val> items = receiver.items();
    if (isExceptionClass(items[0])) return callExceptionSuper(receiver, name, arguments);
    const ClassBody after(items[0].type.known.id);
    const auto call = [&](ClassBody cls) {
      if (const ClassBody owner = world_.classes.ownerOf(cls, name, after))
        return callMember(items[1], name, owner, arguments);
      // This is `object.__init__`, which does nothing, and takes nothing.
      return arguments.values.empty() ? none() : objectVal(box(receiver));
    };
    return byMember(items[1], name, call, after);
  }
  return byMember(receiver, name, [&](ClassBody cls) {
    if (world_.classes.find(cls, name) == nullptr) emit_.deadEnd();
    return callMember(receiver, name, cls, arguments);
  });
}

std::optional<Val> Interpreter::callAsMethod(SourceFunctionId function, const Arguments& arguments) {
  if (!world_.isCompiled(function) || world_.hasClosure(function)) return std::nullopt;
  const SourceFunction& source = program_.functions[function];
  Val callee = knownVal(Known::What::Function, function.index);
  if (!program_.isStandalone && std::ranges::any_of(source.parameters, [](const Parameter& p) {
        return p.hasDefault && !p.constantDefault;
      })) {
    // The defaults are in the function, which only a plain or static method's class hands out.
    const ClassMember* member = world_.classes.find(source.parent, source.name);
    if (member == nullptr || member->function != function ||
        (member->kind != MemberKind::Method && member->kind != MemberKind::StaticMethod))
      return std::nullopt;
    const SourceFunction& owner = program_.functions[source.parent];
    callee.parts = lookUp(Op::FixedGlobal, owner.module, owner.name + "." + source.name, false).parts;
  }
  return callSource(function, callee, arguments);
}

Val Interpreter::callMember(const Val& receiver, const std::string& name, ClassBody cls,
                            const Arguments& arguments) {
  const ClassMember& member = *world_.classes.find(cls, name);
  const Val self = refined(receiver);
  Arguments all = arguments;
  if (member.kind == MemberKind::ClassMethod)
    all.values.insert(all.values.begin(), classVal(cls, false));
  else if (member.kind != MemberKind::StaticMethod && self.type.known.what != Known::What::Class)
    all.values.insert(all.values.begin(), self);

  std::optional<Val> result = member.function
                                  ? callAsMethod(member.function, all)
                                  : callGenerated(self, name, world_.classes.ownerOf(cls, name), arguments);
  if (result) return std::move(*result);
  if (self.type.is(Kind::Struct))
    flow_.escape(self.type.native(),
                 "is given to `" + typeName(cls) + "." + name + "`, which runs as Python");
  if (member.kind == MemberKind::Property || member.kind == MemberKind::CachedProperty)
    return objectOp(Op::GetAttribute, {self, stringVal(name)});
  return callObjectMethod(self, name, arguments, Handover::Itself);
}

std::optional<Val> Interpreter::callGenerated(const Val& self, const std::string& name, ClassBody owner,
                                              const Arguments& arguments) {
  if (name == "__init__") return initializeFields(self, owner, arguments);
  const ClassShape& shape = world_.classes.shapeOf(owner);
  const bool takesOther = name != "__repr__" && name != "__hash__";
  if (arguments.keywords || arguments.values.size() != (takesOther ? 1 : 0)) return std::nullopt;
  std::vector<Val> values{self};
  llvm::append_range(values, arguments.values);
  if (shape.members.at(name).kind == MemberKind::Generated) return callHook("dataclass." + name, values);
  if (definesMethod(self, shape.orderingRoot) != true) return std::nullopt;
  values.push_back(callClassMethod(self, shape.orderingRoot, arguments));
  values.push_back(stringVal(shape.orderingRoot));
  values.push_back(stringVal(name));
  return callHook("total_ordering.__derive__", values);
}

std::optional<bool> Interpreter::definesMethod(const Val& self, const std::string& name) {
  std::set<std::optional<bool>> answers;
  for (const ClassBody cls : self.type.is(Kind::Struct) ? classesOf(self) : std::vector{soleClassOf(self)}) {
    const ClassMember* member = cls ? world_.classes.find(cls, name) : nullptr;
    answers.insert(member == nullptr || member->isMethod() ? std::optional(member != nullptr) : std::nullopt);
  }
  return answers.size() == 1 ? *answers.begin() : std::nullopt;
}

std::optional<Val> Interpreter::boundMethod(const Val& receiver, const std::string& name) {
  const ClassId id = birth(Kind::Record, "method", constants_.string(name).index);
  if (flow_.escaped(id)) return std::nullopt;
  return Val::ofItems(settle(receiver), Kind::Record, id, constants_.string(std::string(kBound) + name));
}

std::string Interpreter::nameOfBound(const Val& callee) const {
  const std::string name = callee.type.is(Kind::Record) ? modelPrefix(callee.type) : "";
  return name.starts_with(kBound) ? name.substr(kBound.size()) : "";
}

std::optional<Val> Interpreter::callBound(const Val& callee, const Arguments& arguments) {
  const std::string name = nameOfBound(callee);
  if (name.empty()) return std::nullopt;
  return callMethod(constants_.string(name), callee.items().front(), arguments);
}

// Unlike a record, it can share a variable with other methods and with functions.
std::optional<Val> Interpreter::methodClosure(const Val& self, SourceFunctionId function) {
  const ClassId id = birth(Kind::Closure, "method", function.index);
  if (flow_.escaped(id)) return std::nullopt;
  Val closure = newClassed(Kind::Closure, id, function);
  storeField(closure, fieldOf(function, "receiver"), self, false);
  return closure;
}

std::optional<Val> Interpreter::callClosure(const Val& closure, SourceFunctionId function,
                                            const Arguments& arguments) {
  // A lambda in a class's body is no bound method.
  const SourceFunction& source = program_.functions[function];
  if (source.kind == SourceFunction::Kind::Lambda || !program_.functions[source.parent].shape)
    return callSource(function, closure, arguments);
  Arguments all = arguments;
  const Val self = loadField(closure, fieldOf(function, "receiver"));
  all.values.insert(all.values.begin(), self);
  return callAsMethod(function, all);
}

std::vector<Val> Interpreter::contextMethods(const Val& manager) {
  const bool isSuspended = generator_ && !inPrelude() && root_.body->outlastsYield(root_.inst->results[1]);
  const auto methodsOf = [&](const Val& member) {
    // Freeing a generator runs none of its code, so the manager has to clean up by being released.
    if (isSuspended && !modelKey(member.type, "__lasting_context__").empty())
      return callHook(modelKey(member.type, "__lasting_context__"), member);
    if (isSuspended)
      flow_.escape(generator_->self.type.native(),
                   "yields inside a `with` of something other than a file that it reads");
    if (member.type.is(Kind::Struct) && definesMethod(member, "__enter__") == true &&
        definesMethod(member, "__exit__") == true) {
      const std::optional<Val> enter = boundMethod(member, "__enter__");
      const std::optional<Val> exit = boundMethod(member, "__exit__");
      if (enter && exit) return Val::ofItems({*enter, *exit});
    }
    if (const std::string key = member.type.is(Kind::Record) ? modelKey(member.type, "__context__") : "";
        !key.empty())
      return callHook(key, member);
    return Val::ofItems(objectOp(Op::ContextMethods, member, 0, 2, Handover::Itself));
  };
  return split(manager, methodsOf).items();
}

} // namespace hasten::specialize
