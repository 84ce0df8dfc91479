// Values that live for the whole run in native memory: private globals, and the class attributes and default
// arguments that Python never reads. The real class or function keeps a stale value, or None.

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;
using Start = ClassMember::Start;

bool holdsObjects(Flow& flow, const Type& type) {
  return flow.holds(type, {Kind::Known, Kind::Object}) || type.has(Kind::Object);
}

} // namespace

ir::StaticId Interpreter::staticFor(Statics& statics, size_t part, const ir::Value& value) {
  while (statics.parts.size() <= part) statics.parts.push_back(world_.module.statics.add({}));
  world_.module.statics[statics.parts[part]] = storageFor(value);
  return statics.parts[part];
}

Val Interpreter::loadStatics(Statics& statics) {
  const Type type = flow_.read(statics.value);
  ir::ValueList parts;
  for (const ir::Value& part : partsOf(type))
    parts.push_back(
        emit_.emit(Op::StaticLoad, {}, part, staticFor(statics, parts.size(), part).index).result());
  return received(type, parts);
}

void Interpreter::storeStatics(Statics& statics, const Val& value) {
  const Type type = flow_.grow(statics.value, value.type);
  const ir::ValueList parts = convert(value, type);
  for (const auto [index, slot] : llvm::enumerate(partsOf(type))) {
    const ir::StaticId id = staticFor(statics, index, slot);
    if (ir::isCounted(ir::repOfStorage(storageFor(slot)))) emit_.emit(Op::StaticTake, {}, slot, id.index);
    emit_.emit(Op::StaticInit, parts[index], {}, id.index);
  }
}

Statics* Interpreter::classVariable(ClassBody cls, const std::string& name) {
  const ClassBody owner = world_.classes.ownerOf(cls, name);
  const SourceModuleId module = program_.functions[owner].module;
  if (world_.factsOf(program_.modules[module].body).exposed || !world_.classes.hasOneHome(owner, name) ||
      world_.hasRealInstances(owner))
    return nullptr;
  return &world_.factsOf(owner).variables[name];
}

void Interpreter::storeClassVariable(ClassBody cls, Statics& statics, const Val& value) {
  storeStatics(statics, settle(value));
  // Only the real class can keep an object for exactly as long as CPython would.
  if (holdsObjects(flow_, flow_.read(statics.value)))
    world_.expose(Known{.what = Known::What::Class, .id = cls.index});
}

void Interpreter::startClassVariables(ClassBody cls) {
  for (const auto& [name, member] : world_.classes.shapeOf(cls).members) {
    Statics* statics = classVariable(cls, name);
    if (statics == nullptr || member.start == Start::Computed) continue;
    // Each container is of a flow class of its own.
    const llvm::SaveAndRestore context(frame_->context, &world_.factsOf(cls).variableContexts[name]);
    std::vector<Val> items;
    if (member.start != Start::Constant)
      for (const ir::ConstantId item : std::vector(constants_[member.constant].items))
        items.push_back(constantVal(item));
    storeClassVariable(cls, *statics,
                       member.start == Start::Constant ? constantVal(member.constant)
                       : member.start == Start::List
                           ? makeList(items)
                           : makeTable(member.start == Start::Dict ? Op::MakeDict : Op::MakeSet, items));
  }
}

Statics* Interpreter::nativeDefault(SourceFunctionId function, size_t fromEnd) {
  Statics& statics = world_.factsOf(function).nativeDefaults[fromEnd];
  const Type type = flow_.read(statics.value);
  if (program_.isStandalone) return type.empty() ? nullptr : &statics;
  return !world_.isExposed(function) && type.contains(kNatives) && !holdsObjects(flow_, type) ? &statics
                                                                                              : nullptr;
}

Val Interpreter::keepDefault(SourceFunctionId function, size_t fromEnd, const Val& value) {
  const bool runsOnce = !program_.functions[root_.source].parent && !runsAsPython_ && step().loopDepth == 0;
  if (runsOnce) flow_.grow(world_.factsOf(function).nativeDefaults[fromEnd].value, value.type);
  Statics* statics = nativeDefault(function, fromEnd);
  return statics != nullptr ? (storeStatics(*statics, value), none()) : value;
}

} // namespace hasten::specialize
