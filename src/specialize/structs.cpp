// The fields of structs. Instances of several classes, or closures or generators of several functions, can
// share a flow class, and then a layout with all their fields and a number that tells them apart.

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

Val Interpreter::loadField(const Val& self, const std::string& name) {
  if (self.type.isValueInstance())
    return name == kClassField ? intVal(*self.type.classes().begin()) : refined(valueField(self, name));
  const Type type = flow_.field(self.type.native(), name);
  if (type.empty()) emit_.deadEnd();
  return loadColumns(Op::ListLoad, self, intVal(0), type,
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
  if (self.type.isValueInstance()) return flow_.moveToHeap(id);
  const bool mayBeUnset = self.type.is(Kind::Struct) && name != kClassField && !alwaysHas(self, name);
  const Type stored = flow_.join(mayBeUnset ? Type::of(Kind::Nothing) : Type{}, refined(value).type);
  const Type type = flow_.storeField(id, name, stored, refined(self).type.classes());
  const ir::ValueList parts = convert(refined(value), type);
  const Columns columns = flow_.columns(id);
  if (columns.storage.size() > kMostColumns) flow_.escape(id, "holds too many values");
  storeColumns(self, intVal(0), parts, type, columns.ofField.at(name), replace);
}

Val Interpreter::classNumber(const Val& self) { return loadField(self, kClassField); }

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

Val Interpreter::byMember(const Val& self, const std::string& name, llvm::function_ref<Val(ClassBody)> code,
                          ClassBody after) {
  // Classes that share a member share its code. An error names the class, so each that lacks it goes alone.
  std::vector<std::vector<ClassBody>> groups;
  for (const ClassBody cls : classesOf(self)) {
    const ClassMember* member = world_.classes.find(cls, name, after);
    const auto group = std::ranges::find_if(groups, [&](const std::vector<ClassBody>& others) {
      return member != nullptr && member->kind != MemberKind::ClassMethod &&
             world_.classes.find(others.front(), name, after) == member;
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

void Interpreter::forEachField(const Val& self,
                               llvm::function_ref<void(const std::string&, const Val&)> visit) {
  byClass(self, [&](ClassBody cls) {
    std::vector<std::string> names;
    for (const Field& field : flow_[self.type.native()].fields)
      if (field.name != kClassField && field.kinds.contains(cls.index)) names.push_back(field.name);
    for (const std::string& name : names) {
      const Val value = loadField(self, name);
      const Kinds kinds =
          flow_.fieldKinds(self.type.native(), name, ClassSet::of({cls.index})) - Kind::Nothing;
      choose(test(value, kinds), [&] { return visit(name, restricted(value, kinds)), none(); }, none);
    }
    return none();
  });
}

} // namespace hasten::specialize
