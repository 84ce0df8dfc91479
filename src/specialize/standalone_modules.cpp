// Imports without CPython. A module of the project is a function that the first import calls, and its globals
// are as private as the main module's. Any other module is only a name for its models.

#include "specialize/declarations.h"
#include "specialize/interpreter.h"

namespace hasten::specialize {

Val Interpreter::importWithoutCPython(const std::string& name) {
  if (const SourceModuleId module = program_.projectModule(name)) return runModule(module);
  if (!program_.isStableBuiltin(name) && !isDeclarative(name)) refuseWithoutCPython();
  return builtinVal(vocabulary::canonical(name));
}

Val Interpreter::runModule(SourceModuleId id) {
  const SourceModule& module = program_.modules[id];
  if (const size_t dot = module.name.rfind('.'); dot != std::string::npos)
    if (const SourceModuleId package = program_.projectModule(module.name.substr(0, dot))) runModule(package);
  if (!world_.isCompiled(module.body)) refuseWithoutCPython();

  const ir::ValueId isNew = emit_.negate(isImported(id));
  const auto note = [&](bool isThere) {
    emit_.emit(ir::Op::StaticInit, emit_.boolConstant(isThere), {}, world_.importFlag(id).index);
    return none();
  };
  // As in CPython, the next import of a module whose body has raised runs it again.
  const auto run = [&] {
    note(true);
    return attempt([&] { return callInstance(instanceFor(module.body, {}), {}); },
                   [&]() -> Val { note(false), propagate(); });
  };
  emit_.markRare(isNew);
  choose(isNew, run, none);
  return moduleToken(id);
}

ir::ValueId Interpreter::isImported(SourceModuleId id) {
  return emit_.emit(ir::Op::StaticLoad, {}, ir::Value{ir::Rep::Bool}, world_.importFlag(id).index).result();
}

Val Interpreter::moduleToken(SourceModuleId id) {
  return {Type::ofKnown({.what = Known::What::Module, .id = id.index}), {globalsOf(id).part()}};
}

Val Interpreter::memberWithoutCPython(ir::Op op, SourceModuleId id, const std::string& name) {
  const SourceModule& module = program_.modules[id];
  if (name == "__name__" && world_.globals.find(id, name) == nullptr) return stringVal(module.name);
  if (world_.globals.find(id, "__getattr__") != nullptr) refuseWithoutCPython();
  const auto missing = [&]() -> Val {
    if (const SourceModuleId submodule = program_.projectModule(module.name + "." + name)) {
      if (op == ir::Op::ImportFrom) return runModule(submodule);
      require(isImported(submodule), "AttributeError",
              "module '" + module.name + "' has no attribute '" + name + "'");
      return moduleToken(submodule);
    }
    // The interpreter binds these.
    if (name.starts_with("__") && world_.globals.find(id, name) == nullptr) refuseWithoutCPython();
    if (op == ir::Op::ImportFrom)
      raise("ImportError",
            "cannot import name '" + name + "' from '" + module.name + "' (" + module.file + ")");
    raise("AttributeError", "module '" + module.name + "' has no attribute '" + name + "'");
  };
  Global* global = world_.globals.find(id, name);
  if (global == nullptr) return missing();
  if (root_.state.bound[global->index]) return loadStored(*global);
  if (global->shared) refuseWithoutCPython();
  return loadIfBound(*global, missing);
}

Val Interpreter::loadIfBound(Global& global, Code otherwise) {
  world_.globals.set(global, &Global::loadedFromMemory);
  const ir::ValueId isUnbound = emit_.negate(
      emit_.emit(ir::Op::StaticLoad, {}, ir::Value{ir::Rep::Bool}, boundFlag(global).index).result());
  emit_.markRare(isUnbound);
  return choose(isUnbound, otherwise, [&] {
    const llvm::SaveAndRestore known(root_.state.bound);
    root_.state.bound.set(global.index);
    return loadStored(global);
  });
}

void Interpreter::setMemberWithoutCPython(SourceModuleId id, const std::string& name, const Val& value) {
  Global* global = world_.globals.find(id, name);
  if (global == nullptr || global->shared || !global->writtenByFunctions) refuseWithoutCPython();
  storePrivate(*global, settle(value));
}

} // namespace hasten::specialize
