// Globals (see globals.h for where they live), builtins, imports and the members of modules.

#include "runtime/plugin_names.h"
#include "runtime/vocabulary.h"
#include "specialize/declarations.h"
#include "specialize/interpreter.h"
#include "support/fault.h"

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Rep;

std::string notDefined(const std::string& name) { return "name '" + name + "' is not defined"; }

/// The absolute name that `import` means, or nothing if it climbs out of the package.
std::optional<std::string> absoluteName(std::string package, const std::string& name, int64_t level) {
  if (level == 0) return name;
  for (; level > 1 && !package.empty(); --level)
    package.resize(package.rfind('.') == std::string::npos ? 0 : package.rfind('.'));
  if (package.empty()) return std::nullopt;
  return name.empty() ? package : package + "." + name;
}

Known::Trust trustIn(const SourceModule& module, const Global& global) {
  const bool onlyForeign = module.exposure == Exposure::Foreign && !global.writtenByFunctions &&
                           !module.rebound.contains(global.name);
  return onlyForeign ? Known::Trust::Likely : Known::Trust::Guess;
}

/// Without CPython there is no `site` to bind these.
bool endsProgram(const Program& program, const std::string& name) {
  return program.isStandalone && (name == "exit" || name == "quit");
}

} // namespace

Val Interpreter::globalsOf(SourceModuleId module) {
  return constantVal(constants_.intern({ir::Constant::Kind::Globals, module.index}));
}

Val Interpreter::lookUp(Op op, SourceModuleId module, const std::string& name, bool mayFail) {
  // Without CPython there are no builtins to look among.
  if (program_.isStandalone && op == Op::LookupGlobal) refuseWithoutCPython();
  const ir::ValueList operands{globalsOf(module).part(), emit_.constant(constants_.string(name))};
  const std::optional<ir::Edge> edge = mayFail ? std::optional(failure()) : std::nullopt;
  ir::Inst& inst = emit_.emit(op, operands, ir::Value{Rep::Object});
  if (edge) inst.edges.push_back(*edge);
  return objectVal(inst.result());
}

Val Interpreter::builtinVal(const std::string& name) {
  const ir::ConstantId id = constants_.builtin(name);
  std::vector<ir::ConstantId>& assumptions = world_.module.assumptions;
  if (!inPrelude() && name.find('.') != std::string::npos && !llvm::is_contained(assumptions, id))
    assumptions.push_back(id);
  if (world_.library.model(name + ".__value__")) return callHook(name + ".__value__", {});
  return knownVal(Known::What::Builtin, id.index);
}

/// For a name that the module is known not to have bound.
Val Interpreter::loadBuiltin(const std::string& name) {
  if (program_.isStableBuiltin("builtins." + name)) return builtinVal("builtins." + name);
  if (!program_.mayBeBuiltin(name)) raise("NameError", notDefined(name));
  if (endsProgram(program_, name)) return builtinVal("sys.exit");
  return lookUp(Op::LookupGlobal, currentModule(), name, true);
}

bool Interpreter::keptInRegisters(const Global& global) const {
  return program_.modules[global.module].body == root_.source && !global.writtenByFunctions &&
         !global.untrusted;
}

Val Interpreter::loadGlobal(const ir::Inst& inst) {
  const std::string name = constants_[ir::ConstantId(inst.imm)].text;
  if (inPrelude()) {
    const SourceModuleId file = program_.functions[frame_->source].module;
    if (name == "glue" && !program_.modules[file].glue.empty())
      return builtinVal(plugin::glueNamed(program_.modules[file].glue));
    const SourceFunctionId function = world_.library.functionSeenFrom(file, name);
    return function ? knownVal(Known::What::Function, function.index) : builtinVal("builtins." + name);
  }

  Global* global = world_.globals.find(currentModule(), name);
  if (global == nullptr) {
    if (std::optional<Val> builtin = dialectBuiltin(name)) return std::move(*builtin);
    const SourceModule& module = program_.modules[currentModule()];
    const bool stable = program_.isStableBuiltin("builtins." + name);
    if (module.exposure != Exposure::Dynamic && !module.rebound.contains(name)) {
      if (name == "NotImplemented" && program_.isStableBuiltin("builtins")) return notImplemented();
      if (name == "__name__") return stringVal(module.name);
      if ((stable && !name.starts_with("__")) || endsProgram(program_, name)) return loadBuiltin(name);
    }
    Val found = lookUp(Op::LookupGlobal, currentModule(), name, true);
    if (stable)
      found.type.known = {Known::What::Builtin, Known::Trust::Guess,
                          constants_.builtin("builtins." + name).index};
    return found;
  }

  const std::optional<uint32_t> variable = root_.body->variableOf(inst);
  if (!variable || !keptInRegisters(*global)) return loadStored(*global);
  Val& stored = root_.state.variables[*variable];
  stored = refined(stored);
  const Kinds bound = Kinds::all() - Kind::Nothing;
  if (stored.type.has(Kind::Nothing) && program_.mayBeBuiltin(name))
    return choose(
        test(stored, bound), [&] { return restricted(stored, bound); }, [&] { return loadBuiltin(name); });
  require(test(stored, bound), "NameError", notDefined(name));
  return stored = restricted(stored, bound);
}

ir::StaticId Interpreter::boundFlag(Global& global) {
  if (!global.boundFlag) global.boundFlag = world_.module.statics.add(ir::Storage::Bool);
  return global.boundFlag;
}

/// As `import math` is, like the builtins, where only code outside the project could rebind it.
bool Interpreter::isTakenAtItsWord(Global& global) {
  const Type type = flow_.read(global.value);
  return type.known.what == Known::What::Builtin && !type.isUnion() && world_.isFixed(global) &&
         !program_.mayBeBuiltin(global.name) &&
         std::max(type.known.trust, trustIn(program_.modules[global.module], global)) == Known::Trust::Likely;
}

Val Interpreter::typedAs(ir::ValueId object, Global& global) {
  const Type type = flow_.read(global.value);
  if (!global.untrusted) return unbox(object, type);
  if (flow_.hasForeignRecord(type)) return unboxNumpy(object, type, false);
  Val guess = objectVal(object);
  if (!type.known || type.isUnion()) return guess;
  const Known::Trust trust = std::max(type.known.trust, trustIn(program_.modules[global.module], global));
  if (isTakenAtItsWord(global)) return knownVal(type.known.what, type.known.id);
  if (trust == Known::Trust::Likely)
    if (std::optional<Val> assumed = assumedKnown(global, type.known, object)) return std::move(*assumed);
  guess.type.known = {type.known.what, trust, type.known.id};
  return guess;
}

bool Interpreter::isInDict(Global& global) {
  const Type type = flow_.read(global.value);
  return global.shared || (type.isOpaque() && !type.isUnion() && world_.isFixed(global));
}

Val Interpreter::loadStored(Global& global) {
  if (std::optional<Val> literal = assumedLiteral(global)) return std::move(*literal);
  world_.globals.set(global, &Global::loadedFromMemory);
  const bool bound = root_.state.bound[global.index];
  if (!bound && program_.mayBeBuiltin(global.name) && program_.isStandalone && !global.shared)
    return loadIfBound(global, [&] { return loadBuiltin(global.name); });
  if (!bound && program_.mayBeBuiltin(global.name))
    world_.globals.distrust(global, "it may still mean the builtin here");

  Val value;
  if (isInDict(global)) {
    // A library's entries test for themselves that its names are still bound.
    const bool fixed =
        global.untrusted ? !program_.isLibrary() && isTakenAtItsWord(global) : world_.isFixed(global);
    const Val found =
        lookUp(fixed ? Op::FixedGlobal : Op::LookupGlobal, global.module, global.name, !fixed || !bound);
    const ir::BlockId block = emit_.block();
    const size_t place = emit_.function().blocks[block].insts.size() - 1;
    value = typedAs(found.part(), global);
    if (fixed && !global.deleted) root_.state.bound.set(global.index);
    if (!fixed && value.type.is(Kind::Known) && assumeBound(global, value.type.known))
      emit_.function().blocks[block].insts[place].imm = 1;
  } else {
    if (!bound)
      require(emit_.emit(Op::StaticLoad, {}, ir::Value{Rep::Bool}, boundFlag(global).index).result(),
              "NameError", notDefined(global.name));
    value = loadStatics(global);
  }
  if (!global.deleted && !global.untrusted) root_.state.bound.set(global.index);
  return value;
}

void Interpreter::storeGlobal(const ir::Inst& inst, const Val& unsettled) {
  Global& global = *world_.globals.find(currentModule(), constants_[ir::ConstantId(inst.imm)].text);
  Val value = settle(unsettled);
  noteLiteral(global, value);
  // Its shape vouches for whatever made the class, decorators included.
  const ClassBody cls = world_.classes.named(global.module, global.name);
  if (cls && world_.isPlainClass(cls)) {
    value = {Type::ofKnown({.what = Known::What::Class, .id = cls.index}), {box(value)}};
    startClassVariables(cls);
  }
  if (const SourceFunctionId stub = world_.stubNamed(global))
    value = {Type::ofKnown({.what = Known::What::Function, .id = stub.index}), {box(value)}};
  const std::optional<uint32_t> variable =
      keptInRegisters(global) ? root_.body->variableOf(inst) : std::nullopt;

  // In registers it would die at its last use.
  if (flow_.mayFinalize(value.type.only(kAggregates | kNatives)))
    world_.globals.set(global, &Global::loadedFromMemory);

  if (global.shared) {
    for (const Kind kind : value.type.kinds& kNatives)
      flow_.escape(value.type.native(kind), "reaches the global `" + global.name +
                                                "`, which is in the module's dict because " +
                                                global.sharedCause);
    // Being in the dict does not let Python call it. Only reading it does.
    const bool unread = value.type.is(Kind::Known) && !global.revealed && world_.isFixed(global);
    Val written = unread ? objectVal(value.part()) : value;
    if (!global.revealed && !value.type.has(kNatives | kAggregates)) written.type.data = {};
    objectOp(Op::WriteGlobal,
             {globalsOf(global.module), objectVal(emit_.constant(ir::ConstantId(inst.imm))), written});
    flow_.grow(global.value, boxedType(value.type));
  } else {
    storePrivate(global, value);
  }
  if (const std::optional<uint32_t> slot = root_.body->variableOf(inst)) {
    root_.state.variables[*slot] = variable ? value : Val{Type::of(Kind::Nothing)};
    nameVariable(*slot);
  }
  if (!global.deleted) root_.state.bound.set(global.index);
  if (program_.modules[global.module].body == root_.source)
    product_.variables[global.name].push_back(value.type);
}

// This is not a use of the value: native code alone reads a private global.
void Interpreter::mirror(Global& global, const Val& value) {
  if (!global.blankFlag) global.blankFlag = world_.module.statics.add(ir::Storage::Bool);
  const auto write = [&](const Val& object) {
    objectOp(Op::WriteGlobal, {globalsOf(global.module), objectVal(box(stringVal(global.name))), object});
    emit_.emit(Op::StaticInit, emit_.boolConstant(object.type.is(Kind::None)), {}, global.blankFlag.index);
    return none();
  };
  // The first store fixes its place in the dict, and so the order of finalizers at exit.
  const auto blank = [&] {
    const ir::ValueId stale =
        emit_.negate(emit_.emit(Op::StaticLoad, {}, ir::Value{Rep::Bool}, global.blankFlag.index).result());
    emit_.markRare(stale);
    return choose(stale, [&] { return write(none()); }, none);
  };
  const Kinds objects = value.type.isOpaque() ? Kinds{Kind::Known, Kind::Object} : Kinds();
  choose(test(value, objects), [&] { return write(objectVal(restricted(value, objects).part())); }, blank);
}

void Interpreter::storePrivate(Global& global, const Val& value) {
  if (value.type.isOpaque() || flow_.mayFinalize(value.type)) world_.globals.set(global, &Global::mirrored);
  if (global.mirrored) mirror(global, value);
  if (!global.loadedFromMemory) return;

  flow_.grow(global.value, value.type);
  // Without CPython, the flag also answers for an attribute of the module.
  if (isInDict(global) && !program_.isStandalone) return;
  if (!isInDict(global)) storeStatics(global, value);
  if (!root_.state.bound[global.index])
    emit_.emit(Op::StaticInit, emit_.boolConstant(true), {}, boundFlag(global).index);
}

// A function or class keeps its module's dict alive, and so would stop the finalizers of the globals from
// running at exit. What may have a finalizer of its own moves to the dict, in a list.
void Interpreter::releaseGlobals() {
  for (Global* global : world_.globals.of(currentModule())) {
    const Type type = flow_.read(global->value);
    if (isInDict(*global) || !flow_.holds(type, {Kind::Known, Kind::Object})) continue;
    const bool lasts = flow_.mayFinalize(type.only(kAggregates | kNatives));
    const Val kept = lasts ? objectOp(Op::MakeList, {}) : none();
    for (const auto [index, part] : llvm::enumerate(partsOf(type))) {
      if (part.rep != Rep::Native && part.rep != Rep::Object) continue;
      const Val taken =
          objectVal(emit_.emit(Op::StaticTake, {}, part, staticFor(*global, index, part).index).result());
      if (lasts) callRuntime(part.rep == Rep::Native ? "gather_native" : "gather_object", {kept, taken});
    }
    if (lasts) objectOp(Op::WriteGlobal, {globalsOf(global->module), stringVal(global->name), kept});
  }
  world_.worklist.read(world_.cycleReaders);
  if (world_.cyclesHoldKnowns) callRuntime("collect_cycles", {});
}

void Interpreter::deleteGlobal(const ir::Inst& inst) {
  const ir::ConstantId name(inst.imm);
  Global& global = *world_.globals.find(currentModule(), constants_[name].text);
  const std::optional<uint32_t> variable =
      keptInRegisters(global) ? root_.body->variableOf(inst) : std::nullopt;
  if (!variable || global.loadedFromMemory || global.mirrored) world_.globals.share(global, "it is deleted");
  if (global.shared) {
    objectOp(Op::EraseGlobal, {globalsOf(global.module), objectVal(emit_.constant(name))});
  } else {
    require(test(root_.state.variables[*variable], Kinds::all() - Kind::Nothing), "NameError",
            notDefined(global.name));
  }
  if (variable) root_.state.variables[*variable] = {Type::of(Kind::Nothing)};
}

Val Interpreter::projectModuleVal(ir::ValueId object, SourceModuleId id) {
  const SourceModule& module = program_.modules[id];
  world_.analyseEarly(id);
  Known known{.what = Known::What::Module, .id = id.index};
  if (module.exposure == Exposure::Closed)
    require(callRuntime("is_module", {objectVal(object), globalsOf(id)}).part(), "ImportError",
            "Hasten compiled `" + module.name + "`, but another module was imported");
  else
    known.trust = module.exposure == Exposure::Foreign ? Known::Trust::Likely : Known::Trust::Guess;
  if (known.trust != Known::Trust::Certain) world_.expose(known);
  return {Type::ofKnown(known), {object}};
}

Val Interpreter::importName(const ir::Inst& inst) {
  const std::vector<Val> values = operands(inst);
  std::optional<std::string> name =
      absoluteName(program_.modules[currentModule()].package, textOf(values[1]), inst.imm);
  if (program_.isStandalone && name) {
    Val whole = importWithoutCPython(*name);
    const std::string top = name->substr(0, name->find('.'));
    if (!values[2].type.is(Kind::None) || top == *name) return whole;
    return program_.projectModule(*name) ? importWithoutCPython(top) : builtinVal(vocabulary::canonical(top));
  }
  Val imported = objectOp(Op::ImportName, values, inst.imm, Handover::Deep);
  if (!name) return imported;
  // Without a from-list, `import a.b` gives `a`.
  if (values[2].type.is(Kind::None)) name = name->substr(0, name->find('.'));
  if (const SourceModuleId module = program_.projectModule(*name))
    return projectModuleVal(imported.part(), module);
  // A namespace package is an object like any other, so Python can get at all that is in it.
  world_.exposeSubmodules(*name);
  if (program_.isStableBuiltin(plugin::memberNamed(*name))) name = plugin::memberNamed(*name);
  const bool isLate = isBoundLate(*name);
  if (isLate ? !world_.library.knows(*name)
             : name->find('.') != std::string::npos && !vocabulary::owns(*name))
    return imported;
  if (!program_.isStableBuiltin(*name)) return imported;
  if (!vocabulary::isModule(*name)) name = vocabulary::canonical(*name);
  if (!program_.isLibrary() || !program_.functions[root_.source].parent) return builtinVal(*name);
  // The entry has not been able to test which library this is.
  if (isLate) return imported;
  imported.type.known = {Known::What::Builtin, Known::Trust::Guess, constants_.builtin(*name).index};
  return imported;
}

std::optional<Val> Interpreter::moduleMember(Op op, const Val& owner, const Val& name) {
  const Known known = owner.type.known;
  if (owner.type.isUnion()) return std::nullopt;
  if (known.what == Known::What::Module)
    return program_.isStandalone ? memberWithoutCPython(op, SourceModuleId(known.id), textOf(name))
                                 : projectMember(op, owner, name);
  if (known.what != Known::What::Builtin) return std::nullopt;
  const std::string prefix = constants_[ir::ConstantId(known.id)].text, member = prefix + "." + textOf(name);
  if (plugin::isGlue(prefix)) return builtinVal(prefix + ":" + textOf(name));
  if (program_.isStandalone && isNamespacePackage(program_, prefix)) {
    if (const SourceModuleId submodule = program_.projectModule(member); submodule && op != Op::ImportFrom)
      require(loadFlag(world_.importFlags(submodule).hasEnded), "AttributeError",
              "module '" + prefix + "' has no attribute '" + textOf(name) + "'");
    return importWithoutCPython(member);
  }
  if (program_.isStandalone && isDeclarative(prefix) && world_.library.model("standalone." + member))
    return builtinVal(member);
  if (!program_.isStableBuiltin(member))
    return program_.isStandalone && isOnlyDeclared(member) ? std::optional(callRuntime("new_token", {}))
                                                           : std::nullopt;
  if (isBoundLate(member) && (known.trust != Known::Trust::Certain || !world_.library.knows(member)))
    return std::nullopt;
  if (known.trust == Known::Trust::Certain) return builtinVal(vocabulary::canonical(member));
  Val found = objectOp(op, {owner, name});
  found.type.known = {Known::What::Builtin, Known::Trust::Guess, constants_.builtin(member).index};
  return found;
}

Val Interpreter::projectMember(Op op, const Val& owner, const Val& nameVal) {
  const SourceModuleId id(owner.type.known.id);
  const SourceModule& module = program_.modules[id];
  const std::string name = textOf(nameVal);
  const auto fetchAnything = [&] { return objectOp(op, {owner, nameVal}); };
  // Taking one member that is known does not show Python the others.
  const auto fetch = [&] { return objectOp(op, {objectVal(owner.part()), nameVal}); };
  if (world_.globals.find(id, "__getattr__") != nullptr) return fetchAnything();
  Global* global = world_.globals.find(id, name);

  // Importing a submodule binds it in its package, with no store that we see.
  if (const SourceModuleId submodule = program_.projectModule(module.name + "." + name)) {
    const Type stored = global != nullptr ? flow_.read(global->value) : Type{};
    const bool onlyThat =
        stored.empty() || (stored.known.what == Known::What::Module && stored.known.id == submodule.index);
    if (!onlyThat || (module.rebound.contains(name) && !program_.isLibrary())) return fetchAnything();
    Val found = projectModuleVal(fetch().part(), submodule);
    if (program_.isLibrary() && op != Op::ImportFrom) found.type.known.trust = Known::Trust::Guess;
    return found;
  }
  if (global == nullptr) return fetchAnything();
  // A member is no surer than its module.
  if (global->untrusted && owner.type.known.trust == Known::Trust::Guess) {
    Val guess = fetch();
    if (const Type type = flow_.read(global->value); type.known && !type.isUnion())
      guess.type.known = {type.known.what, Known::Trust::Guess, type.known.id};
    return guess;
  }
  if (std::optional<Val> literal = assumedLiteral(*global)) return std::move(*literal);
  if (global->untrusted || !world_.isFixed(*global) || op == Op::ImportFrom)
    return typedAs(fetch().part(), *global);

  // In an import cycle the name may be unbound, and only CPython can word that error. Once it has been
  // found, it stays.
  if (!root_.state.bound[global->index]) {
    const ir::StaticId flag = boundFlag(*global);
    const ir::ValueId unseen =
        emit_.negate(emit_.emit(Op::StaticLoad, {}, ir::Value{Rep::Bool}, flag.index).result());
    emit_.markRare(unseen);
    const auto fetchOnce = [&] {
      fetch();
      emit_.emit(Op::StaticInit, emit_.boolConstant(true), {}, flag.index);
      return none();
    };
    choose(unseen, fetchOnce, none);
    root_.state.bound.set(global->index);
  }
  return typedAs(lookUp(Op::FixedGlobal, id, name, false).part(), *global);
}

} // namespace hasten::specialize
