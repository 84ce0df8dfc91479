// What Python code can get at. A function that it may call needs an entry, and the globals that such a
// function names have to be in their module's dict.

#include "lower/form_text.h"
#include "specialize/world.h"

namespace hasten::specialize {

void World::expose(const Known& known) {
  // As an object it is only a token, which nothing can call.
  if (program.isStandalone) return;
  for (const Known& choice : known.each()) {
    if (choice.what == Known::What::Function) expose(SourceFunctionId(choice.id));
    if (choice.what == Known::What::Class) exposeClass(ClassBody(choice.id));
    if (choice.what == Known::What::Member) exposeClass(classes.enumerator(choice).first);
    if (choice.what == Known::What::Module) exposeModule(SourceModuleId(choice.id));
    if (choice.what == Known::What::Builtin)
      for (const ClassBody cls : classesInForm(program.constants[ir::ConstantId(choice.id)].text))
        exposeClass(cls);
  }
}

void World::exposeClass(ClassBody cls) {
  for (const ClassBody base : classes.shapeOf(cls).mro) {
    if (std::exchange(functions_[base].classExposed, true)) continue;
    worklist.changed(functions_[base].exposureReaders);
    for (const SourceFunctionId child : children_[base]) expose(child);
  }
}

bool World::isExposed(SourceFunctionId function) {
  worklist.read(functions_[function].exposureReaders);
  return functions_[function].exposed;
}

bool World::hasRealInstances(ClassBody cls) {
  worklist.read(functions_[cls].exposureReaders);
  return functions_[cls].classExposed;
}

void World::exposeModule(SourceModuleId id) {
  // A package has its submodules as attributes.
  const std::string prefix = program.modules[id].name + ".";
  for (const SourceModuleId other : program.modules.ids())
    if ((other == id || program.modules[other].name.starts_with(prefix)) &&
        exposedModules_.insert(other).second)
      for (Global* global : globals.of(other)) globals.reveal(*global, "its module is used as an object");
}

void World::exposeSubmodules(const std::string& package) {
  for (const SourceModuleId id : program.modules.ids())
    if (program.modules[id].name.starts_with(package + ".")) exposeModule(id);
}

void World::expose(SourceFunctionId function) {
  if (std::exchange(functions_[function].exposed, true)) return;
  worklist.changed(functions_[function].exposureReaders);
  const SourceFunction& source = program.functions[function];
  const std::string cause = "`" + source.qualifiedName + "` (line " + std::to_string(source.span.line) +
                            ") uses it and can run as Python";
  // A module's body takes no arguments, so its analysis holds for its bytecode too.
  const bool analysed = source.kind == SourceFunction::Kind::ModuleBody && bodyOf(function) != nullptr;
  for (const std::string& name : source.globalsWritten) {
    Global& global = *globals.find(source.module, name);
    if (analysed)
      globals.share(global, cause);
    else
      globals.distrust(global, cause);
  }
  for (const std::string& name : source.globalsRead) {
    Global* global = globals.find(source.module, name);
    if (global == nullptr) continue;
    if (analysed || (source.globalsInAnnotations.contains(name) && !program.readsAnnotations))
      globals.share(*global, cause);
    else
      globals.reveal(*global, cause);
  }
  if (source.imports && !analysed)
    for (const SourceModuleId id : program.modules.ids())
      if (id.index != 0) exposeModule(id);

  // The analysis of a module's body sees what becomes of its functions, and a shape says that of methods.
  const bool tracksChildren = analysed || (isPlainClass(function) && !source.shape->methodsLeak);
  for (const SourceFunctionId child : children_[function]) {
    const SourceFunction::Kind kind = program.functions[child].kind;
    if (!tracksChildren || (kind != SourceFunction::Kind::Function && analysed) ||
        kind == SourceFunction::Kind::ClassBody || kind == SourceFunction::Kind::GeneratorExpression)
      expose(child);
  }
  if ((source.kind == SourceFunction::Kind::Function || source.isMapped) && !source.isGenerator &&
      isCompiled(function) && !program.isStandalone &&
      (!program.entersOnlyObserved || !source.observedSignatures.empty()))
    addEntry(function);
}

} // namespace hasten::specialize
