// Native instances of the user's classes: their fields and their attributes.
//
// The class itself is CPython's, and so are the instances that Python code makes. An instance that native
// code makes is a struct for as long as its flow class does not escape. Instances of several classes can
// share a flow class, and then a layout with all their fields and a number that tells the class. A field
// that may not be set can also be Nothing, which is what zeroed memory says.

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;
using MemberKind = ClassMember::Kind;

/// The name of the field that tells the class. No attribute can have it.
const std::string kClassField = "class";
/// The runtime's arenas take structs up to 1024 bytes.
constexpr size_t kMostColumns = 120;

} // namespace

Val Interpreter::defineClass(const Val& builder, const Arguments& arguments) {
  Val made = callObject(builder, none(), arguments, Handover::Itself);
  const Known body = arguments.values.front().type.known;
  if (arguments.values.size() > 3 || body.what != Known::What::Function ||
      !world_.isPlainClass(ClassBody(body.id)))
    return made;
  ClassBody base;
  if (arguments.values.size() == 3) {
    const Type& given = arguments.values[2].type;
    const bool isObject =
        given.known == Known{.what = Known::What::Builtin, .id = constants_.builtin("builtins.object").index};
    if (!given.is(Kind::Known) || (!isObject && given.known.what != Known::What::Class)) return made;
    if (!isObject) base = ClassBody(given.known.id);
  }
  if ((base && !world_.classes.isDefined(base)) || !world_.classes.define(ClassBody(body.id), base))
    return made;
  return {Type::ofKnown({.what = Known::What::Class, .id = body.id}), made.parts};
}

Val Interpreter::classVal(ClassBody cls, bool mayFail) {
  const SourceFunction& source = program_.functions[cls];
  return {Type::ofKnown({.what = Known::What::Class, .id = cls.index}),
          lookUp(Op::FixedGlobal, source.module, source.name, mayFail).parts};
}

Val Interpreter::construct(const Val& callee, const Arguments& arguments) {
  const ClassBody cls(callee.type.known.id);
  const auto byCPython = [&] { return callObject(callee, none(), arguments, Handover::Itself); };
  if (!world_.classes.isDefined(cls)) return byCPython();
  const ClassMember* initializer = world_.classes.find(cls, "__init__");
  const ClassId id = birth(Kind::Struct, program_.functions[cls].name + " instance", cls.index);
  if (initializer != nullptr ? initializer->kind != MemberKind::Method : !arguments.values.empty())
    flow_.escape(id, {});
  if (flow_.escaped(id)) return byCPython();

  Val self = newClassed(Kind::Struct, id, cls);
  if (initializer != nullptr && !callMember(self, "__init__", cls, arguments).type.is(Kind::None))
    flow_.escape(id, "has an `__init__` that returns a value");
  return self;
}

Val Interpreter::newClassed(Kind kind, ClassId id, SourceFunctionId of) {
  Val self = newNative(kind, id, intVal(1));
  self.type.classes(kind) = ClassSet::of({of.index});
  storeField(self, kClassField, intVal(of.index), false);
  return self;
}

std::vector<ClassBody> Interpreter::classesOf(const Val& self) {
  std::vector<ClassBody> classes;
  for (const uint32_t id : refined(self).type.classes()) classes.emplace_back(id);
  return classes;
}

Val Interpreter::loadField(const Val& self, const std::string& name, Op op) {
  const Type type = flow_.field(self.type.native(), name);
  if (type.empty()) emit_.deadEnd();
  return loadColumns(op, self, intVal(0), type,
                     llvm::to_vector(flow_.columns(self.type.native()).ofField.at(name)));
}

Val Interpreter::takeField(const Val& self, const std::string& name) {
  const Type type = flow_.field(self.type.native(), name);
  if (type.empty()) emit_.deadEnd();
  const auto columns = flow_.columns(self.type.native()).ofField.at(name);
  const ir::LayoutId layout = layoutOf(self);
  const ir::ValueId first = emit_.intConstant(0);
  ir::ValueList parts;
  for (const auto [part, column] : llvm::zip(partsOf(type), columns)) {
    const bool counted = ir::isCounted(ir::repOfStorage(storageFor(part)));
    parts.push_back(
        emit_.emit(counted ? Op::ListTake : Op::ListLoad, {self.part(), first}, part, layout.index, column)
            .result());
    if (counted)
      emit_.emit(Op::ListInit, {self.part(), first, emit_.zero(part.rep)}, {}, layout.index, column);
  }
  return received(type, parts);
}

void Interpreter::storeField(const Val& self, const std::string& name, const Val& value, bool replace) {
  const ClassId id = self.type.native();
  const bool mayBeUnset = self.type.is(Kind::Struct) && name != kClassField && !alwaysHas(self, name);
  const Type stored = flow_.join(mayBeUnset ? Type::of(Kind::Nothing) : Type{}, refined(value).type);
  const Type type = flow_.storeField(id, name, stored, refined(self).type.classes());
  const ir::ValueList parts = convert(refined(value), type);
  const Columns columns = flow_.columns(id);
  if (columns.storage.size() > kMostColumns) flow_.escape(id, "holds too many values");
  storeColumns(self, intVal(0), parts, type, columns.ofField.at(name), replace);
}

ir::ValueId Interpreter::hasClass(const Val& self, llvm::function_ref<bool(ClassBody)> wanted) {
  const ClassSet possible = refined(self).type.classes();
  std::vector<uint32_t> chosen;
  std::ranges::copy_if(possible, std::back_inserter(chosen),
                       [&](uint32_t id) { return wanted(ClassBody(id)); });
  if (chosen.empty() || chosen.size() == possible.size()) return emit_.boolConstant(!chosen.empty());
  return emit_.testClass(self.part(), loadField(self, kClassField).part(), possible, ClassSet::of(chosen));
}

Val Interpreter::byClass(const Val& self, llvm::function_ref<Val(SourceFunctionId)> code) {
  Outcomes outcomes;
  for (const ClassBody cls : classesOf(self)) {
    auto [found, rest] = emit_.branch(hasClass(self, [&](ClassBody other) { return other == cls; }));
    explore(std::move(found), outcomes, [&] { return code(cls); });
    if (!rest) break;
    emit_.resume(std::move(rest));
  }
  return merge(std::move(outcomes));
}

Val Interpreter::byMember(const Val& self, const std::string& name, llvm::function_ref<Val(ClassBody)> code) {
  // Classes that share a member share its code. An error names the class, so each that lacks it goes alone.
  std::vector<std::vector<ClassBody>> groups;
  for (const ClassBody cls : classesOf(self)) {
    const ClassMember* member = world_.classes.find(cls, name);
    const auto group = std::ranges::find_if(groups, [&](const std::vector<ClassBody>& others) {
      return member != nullptr && member->kind != MemberKind::ClassMethod &&
             world_.classes.find(others.front(), name) == member;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(cls);
  }
  Outcomes outcomes;
  for (const std::vector<ClassBody>& group : groups) {
    const auto inGroup = [&](ClassBody cls) { return llvm::is_contained(group, cls); };
    auto [found, rest] =
        emit_.branch(&group == &groups.back() ? emit_.boolConstant(true) : hasClass(self, inGroup));
    explore(std::move(found), outcomes, [&] { return code(group.front()); });
    if (!rest) break;
    emit_.resume(std::move(rest));
  }
  return merge(std::move(outcomes));
}

void Interpreter::raiseNoAttribute(const Val& self, ClassBody cls, const std::string& name) {
  // CPython suggests a similar attribute for one that is misspelt, which takes a real instance.
  const auto isThis = [&](const std::string& spelled) { return mayMangleTo(spelled, name); };
  const auto isMember = [&](const SourceFunction& other) {
    return other.shape && other.shape->members.contains(name);
  };
  if (name.starts_with("__") || (std::ranges::none_of(program_.attributesStored, isThis) &&
                                 std::ranges::none_of(program_.functions, isMember)))
    box(self);
  const SourceFunction& source = program_.functions[cls];
  const bool qualified =
      program_.pythonVersion >= 313 && world_.classes.hasSlot(cls, name) && source.module.index != 0;
  raise("AttributeError", "'" + (qualified ? program_.modules[source.module].name + "." : "") + source.name +
                              "' object has no attribute '" + name + "'");
}

bool Interpreter::isDataDescriptor(const Val& self, const std::string& name) {
  return std::ranges::any_of(classesOf(self), [&](ClassBody cls) {
    const ClassMember* member = world_.classes.find(cls, name);
    return member != nullptr && (member->kind == MemberKind::Property || member->kind == MemberKind::Unknown);
  });
}

Val Interpreter::loadAttribute(const Val& self, const std::string& name) {
  const auto fromClass = [&](ClassBody cls) -> Val {
    const ClassMember* member = world_.classes.find(cls, name);
    if (member == nullptr) raiseNoAttribute(self, cls, name);
    if (member->kind == MemberKind::Constant) return constantVal(member->constant);
    if (member->kind == MemberKind::Property) return callMember(self, name, cls, {});
    return objectOp(Op::GetAttribute, {self, stringVal(name)});
  };
  const auto fromClasses = [&] { return byMember(self, name, fromClass); };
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
  // A field is never stored under the name of a descriptor, so where there is a field it can go first.
  const auto neverHas = [&](ClassBody cls) { return kindsIn(ClassSet::of({cls.index})) == Kind::Nothing; };
  return choose(hasClass(self, neverHas), fromClasses, fromField);
}

bool Interpreter::alwaysHas(const Val& self, const std::string& name) {
  return std::ranges::all_of(classesOf(self), [&](ClassBody cls) { return world_.alwaysHas(cls, name); });
}

void Interpreter::storeAttribute(const Val& self, const std::string& name, const Val& value) {
  const auto allows = [&](ClassBody cls) { return world_.classes.allowsField(cls, name); };
  if (name.starts_with("__") || isDataDescriptor(self, name) || !std::ranges::all_of(classesOf(self), allows))
    objectOp(Op::SetAttribute, {self, stringVal(name), value});
  else
    storeField(self, name, settle(value), true);
}

} // namespace hasten::specialize
