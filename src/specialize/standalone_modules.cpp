// Imports without CPython. A module of the project is a function that the first import calls, and its globals
// are as private as the main module's. Any other module is only a name for its models.

#include "specialize/declarations.h"
#include "specialize/interpreter.h"

namespace hasten::specialize {

Val Interpreter::importWithoutCPython(const std::string& name) {
  if (const SourceModuleId module = program_.projectModule(name)) return runModule(module);
  if (isNamespacePackage(program_, name)) {
    if (const size_t dot = name.rfind('.'); dot != std::string::npos)
      importWithoutCPython(name.substr(0, dot));
    return knownVal(Known::What::Builtin, constants_.builtin(name).index);
  }
  if (!program_.isStableBuiltin(name) && !isDeclarative(name)) refuseWithoutCPython();
  return builtinVal(vocabulary::canonical(name));
}

Val Interpreter::runModule(SourceModuleId id) {
  const SourceModule& module = program_.modules[id];
  if (const size_t dot = module.name.rfind('.'); dot != std::string::npos)
    importWithoutCPython(module.name.substr(0, dot));
  if (!world_.isCompiled(module.body)) refuseWithoutCPython();

  const ir::ValueId isNew = emit_.negate(loadFlag(world_.importFlags(id).isThere));
  const World::ImportFlags flags = world_.importFlags(id);
  const auto set = [&](ir::StaticId flag, bool value) {
    emit_.emit(ir::Op::StaticInit, emit_.boolConstant(value), {}, flag.index);
  };
  // What a body binds once is taken to be bound once. Only a library can get here again: the scan finds any
  // import that a program may retry.
  const auto run = [&] {
    require(emit_.negate(loadFlag(flags.hasFailed)), "ImportError",
            "the body of '" + module.name + "' raised in an earlier call");
    set(flags.isThere, true);
    return attempt(
        [&] { return callInstance(instanceFor(module.body, {}), {}), set(flags.hasEnded, true), none(); },
        [&]() -> Val { set(flags.isThere, false), set(flags.hasFailed, true), propagate(); });
  };
  emit_.markRare(isNew);
  choose(isNew, run, none);
  return moduleToken(id);
}

ir::ValueId Interpreter::loadFlag(ir::StaticId flag) {
  return emit_.emit(ir::Op::StaticLoad, {}, ir::Value{ir::Rep::Bool}, flag.index).result();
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
      require(loadFlag(world_.importFlags(submodule).hasEnded), "AttributeError",
              "module '" + module.name + "' has no attribute '" + name + "'");
      return moduleToken(submodule);
    }
    if (isNamespacePackage(program_, module.name + "." + name))
      return importWithoutCPython(module.name + "." + name);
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
  const ir::ValueId isUnbound = emit_.negate(loadFlag(boundFlag(global)));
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
