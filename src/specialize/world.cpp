#include "specialize/world.h"

#include "lower/dialect.h"
#include "specialize/initializers.h"
#include "specialize/interpreter.h"
#include "support/fault.h"

#include <algorithm>
#include <llvm/Support/SaveAndRestore.h>

namespace hasten::specialize {
namespace {

/// Lists of different classes get instances of their own up to this count, so that they are not merged.
constexpr size_t kMostInstancesByClass = 8;
/// There a union of types is an error, and not merely slow.
constexpr size_t kMostInstancesInDialect = 1000;
/// A new callee is specialized at once, on the C++ stack, unless calls are nested this deep.
constexpr unsigned kDeepestNesting = 24;

/// Containers nested deeper than this count as alike.
constexpr unsigned kDeepestLikeness = 4;

/// Exact also keeps apart instances of the user's classes, and True from False.
enum class Likeness : uint8_t { Kinds, Elements, Classes, Exact };

bool alike(Flow& flow, const Type& a, const Type& b, Likeness likeness, unsigned depth = 0);

bool contentsAlike(Flow& flow, ClassId a, ClassId b, unsigned depth) {
  if (flow.root(a) == flow.root(b) || depth == kDeepestLikeness) return true;
  const auto fieldsAlike = [&](const Field& x, const Field& y) {
    return x.name == y.name &&
           alike(flow, flow.field(a, x.name), flow.field(b, y.name), Likeness::Elements, depth + 1);
  };
  return alike(flow, flow.elements(a), flow.elements(b), Likeness::Elements, depth + 1) &&
         std::ranges::equal(flow[a].fields, flow[b].fields, fieldsAlike);
}

bool alike(Flow& flow, const Type& a, const Type& b, Likeness likeness, unsigned depth) {
  if (a.kinds != b.kinds || a.known != b.known || a.isOpaque() != b.isOpaque() || a.buffer != b.buffer)
    return false;
  // Meeting would move an instance to the heap.
  if ((a.instance.shared || b.instance.shared) && likeness >= Likeness::Classes &&
      (a.flattened() != b.flattened() || a.classes(Kind::Struct) != b.classes(Kind::Struct)))
    return false;
  if (likeness == Likeness::Exact && a.is(Kind::Bool) && a.constant != b.constant) return false;
  for (const Kind kind : a.flattened() & b.flattened()) {
    const auto itemsAlike = [&](const Type& x, const Type& y) { return alike(flow, x, y, likeness, depth); };
    if (a.aggregate(kind).name != b.aggregate(kind).name ||
        !std::ranges::equal(a.aggregate(kind).items(), b.aggregate(kind).items(), itemsAlike))
      return false;
  }
  for (const Kind kind : a.kinds& kNatives) {
    const ClassId x = a.native(kind);
    const ClassId y = b.native(kind);
    using Sharing = FlowClass::Sharing;
    const Sharing sharing = std::max(flow[x].sharing, flow[y].sharing);
    if (sharing != Sharing::Any && likeness != Likeness::Kinds && a.classes(kind) != b.classes(kind))
      return false;
    if (x == y || (kind == Kind::Struct && likeness != Likeness::Exact && sharing != Sharing::SameContents))
      continue;
    if (likeness >= Likeness::Classes || (kLibraryStructs.any(kind) && flow[x].what != flow[y].what) ||
        (likeness == Likeness::Elements && !contentsAlike(flow, x, y, depth)))
      return false;
  }
  return true;
}

Signature signatureOf(llvm::ArrayRef<Type> arguments) {
  Signature signature;
  for (const Type& type : arguments) {
    const Kinds kinds = type.has(Kind::Char) ? (type.kinds - Kind::Char) | Kind::Str : type.kinds;
    signature.push_back(kinds.within(kUnboxable) ? kinds : Kind::Object);
  }
  return signature;
}

} // namespace

World::World(Program& program, const Plan& plan)
    : program(program), plan(plan), functions_(program.functions.size()),
      children_(program.functions.size()) {
  for (const SourceFunctionId id : program.functions.ids())
    if (const SourceFunctionId parent = program.functions[id].parent) {
      children_[parent].push_back(id);
      if (program.functions[id].foreign && !program.functions[parent].parent) stubs_.push_back(id);
    }

  hasPlainClasses_ =
      std::ranges::any_of(program.functions, [](const SourceFunction& f) { return f.shape.has_value(); });

  if (program.cLibrary) {
    for (const CFunction& function : program.cLibrary->functions)
      (*this)[add(function.function, true)].cFunction = &function;
    return;
  }
  // Every module's body is analysed, for the types of its globals. Only the main one is compiled.
  for (const SourceModuleId id : program.modules.ids()) {
    if (program.modules[id].isPrelude || (program.isStandalone && id.index != 0)) continue;
    const SourceFunctionId body = program.modules[id].body;
    if (bodyOf(body) != nullptr) functions_[body].instances.push_back(add(body, false));
    if (id.index == 0 && isCompiled(body))
      addEntry(body);
    else
      expose(body);
  }
  // A package has its submodules as globals, which no store that we see has bound.
  for (const SourceFunction& function : program.functions)
    for (const std::string& name : function.globalsRead) {
      const SourceModule& package = program.modules[function.module];
      if (!package.rebound.contains(name)) continue;
      if (const SourceModuleId submodule = program.projectModule(package.name + "." + name))
        exposeModule(submodule);
      else
        exposeSubmodules(package.name + "." + name);
    }
  if (program.listsSubclasses)
    for (const ClassBody cls : program.functions.ids())
      if (isPlainClass(cls)) exposeClass(cls);
}

const Body* World::bodyOf(SourceFunctionId function) {
  auto [found, added] = bodies_.try_emplace(function.index);
  const SourceFunction& source = program.functions[function];
  if (added && source.kind != SourceFunction::Kind::ClassBody && !plan.tooLarge.contains(function))
    if (const ir::Function* lowered = program.lowered(function)) found->second.emplace(*lowered, source);
  return found->second ? &*found->second : nullptr;
}

bool World::isCompiled(SourceFunctionId function) {
  return !plan.stayPython.contains(function) && bodyOf(function) != nullptr;
}

bool World::hasClosure(SourceFunctionId function) {
  const SourceFunction& source = program.functions[function];
  // A scope nested in the method may need the cell itself.
  const bool findsClass = source.parent && isPlainClass(source.parent) && children_[function].empty();
  return std::ranges::any_of(bodyOf(function)->function.locals, [&](const ir::Local& local) {
    return local.kind == ir::Local::Kind::Free && (local.name != "__class__" || !findsClass);
  });
}

bool World::isPlainClass(ClassBody cls) {
  const auto [found, added] = plainClasses_.try_emplace(cls);
  const std::optional<ClassShape>& shape = program.functions[cls].shape;
  if (!added || !shape) return found->second;
  const auto keepsName = [&](ClassBody base) {
    const SourceFunction& source = program.functions[base];
    const SourceModule& module = program.modules[source.module];
    return (module.exposure == Exposure::Closed || source.sealedAfter) &&
           !module.rebound.contains(source.name) && isFixed(*globals.find(source.module, source.name));
  };
  return found->second = classes.keepsBuiltinBehaviour(cls) && std::ranges::all_of(shape->mro, keepsName);
}

bool World::alwaysHas(ClassBody cls, const std::string& field) {
  if (program.dialect != nullptr && program.dialect->isAlwaysComplete(program.functions[cls].name))
    return true;
  const auto [found, added] = certainFields_.try_emplace(cls);
  if (added) found->second = certainFields(program, classes, cls);
  return found->second.contains(field);
}

SourceFunctionId World::stubNamed(const Global& global) const {
  for (const SourceFunctionId id : stubs_)
    if (program.functions[id].module == global.module && program.functions[id].name == global.name) return id;
  return {};
}

bool World::isFixed(const Global& global) {
  const Body* body = bodyOf(program.modules[global.module].body);
  return body != nullptr && !global.writtenByFunctions && !global.deleted &&
         body->storesOnce(program.constants.string(global.name));
}

InstanceId World::add(SourceFunctionId function, bool isEntry) {
  const InstanceId id(instances.size());
  Instance& instance = instances.emplace_back();
  instance.source = function;
  instance.isEntry = isEntry;
  instance.creator = worklist.current;
  if (program.isStandalone)
    instance.forPython = false;
  else if (program.functions[function].kind == SourceFunction::Kind::ModuleBody)
    instance.forPython = hasPlainClasses_ && program.functions[function].module.index != 0;
  else
    instance.forPython = hasPlainClasses_ && (isEntry || (*this)[worklist.current].forPython);
  if (program.isLibrary() && program.functions[function].kind != SourceFunction::Kind::ModuleBody)
    instance.trusts = isEntry ? !plan.distrustful.contains(function) : (*this)[worklist.current].trusts;
  instance.bound.resize(globals.size());
  worklist.add(id);
  return id;
}

void World::addEntry(SourceFunctionId function) { functions_[function].entry = add(function, true); }

bool World::isObsolete(InstanceId id) {
  const auto hasChanged = [&](const Type& type) { return flow.current(type).kinds != type.kinds; };
  return std::ranges::any_of((*this)[id].firstArguments, hasChanged);
}

InstanceId World::choose(SourceFunctionId function, llvm::ArrayRef<Type> arguments) {
  const auto takes = [&](InstanceId id, Likeness likeness) {
    return std::ranges::equal((*this)[id].params, arguments, [&](Fact& param, const Type& argument) {
      return alike(flow, flow.current(param.type), flow.current(argument), likeness);
    });
  };
  std::vector<InstanceId> all = functions_[function].instances;
  const Instance& caller = (*this)[worklist.current];
  std::erase_if(all, [&](InstanceId id) {
    return (*this)[id].forPython != caller.forPython || (*this)[id].trusts != caller.trusts;
  });
  const bool outlined = library.contains(function);
  // Closing, throwing and sending are never merged.
  if (program.functions[function].isGenerator)
    std::erase_if(all, [&](InstanceId id) {
      const std::deque<Fact>& params = (*this)[id].params;
      return isObsolete(id) || params[1].type.is(Kind::Nothing) != arguments[1].is(Kind::Nothing) ||
             params[2].type.kinds != arguments[2].kinds;
    });
  if (outlined) std::erase_if(all, [&](InstanceId id) { return isObsolete(id); });
  for (const InstanceId id : all)
    if (takes(id, outlined ? Likeness::Exact : Likeness::Classes)) return id;
  if (outlined) return {};
  // Recursion that makes a new list for each call would otherwise make a new instance for each.
  for (InstanceId id = worklist.current; id; id = (*this)[id].creator)
    if (llvm::is_contained(all, id) && takes(id, Likeness::Kinds)) return id;
  if (all.size() >= kMostInstancesByClass)
    for (const InstanceId id : all)
      if (takes(id, Likeness::Elements)) return id;
  const size_t most = program.dialect != nullptr ? kMostInstancesInDialect : limits::kMostInstances;
  return all.size() >= most ? all.back() : InstanceId();
}

InstanceId World::instanceFor(SourceFunctionId function, llvm::ArrayRef<Type> arguments,
                              const llvm::BitVector& bound) {
  FunctionFacts& facts = functions_[function];
  if (!program.functions[function].isGenerator &&
      facts.signatures
          .insert(signatureOf(arguments.take_front(program.functions[function].parameters.size())))
          .second)
    worklist.changed(facts.signatureReaders);

  InstanceId id = choose(function, arguments);
  const bool isNew = !id;
  if (isNew) {
    id = add(function, false);
    facts.instances.push_back(id);
    (*this)[id].params.resize(arguments.size());
    (*this)[id].bound = bound;
    if (program.functions[function].isGenerator) (*this)[id].firstArguments = {flow.current(arguments[0])};
    if (library.contains(function)) {
      (*this)[id].cause = flow.here;
      for (const Type& argument : arguments) (*this)[id].firstArguments.push_back(flow.current(argument));
    }
  }
  Instance& instance = (*this)[id];
  if (instance.bound.test(bound)) {
    instance.bound &= bound;
    worklist.add(id);
  }
  for (size_t i = 0; i < arguments.size(); ++i) flow.grow(instance.params[i], arguments[i]);
  if (isNew && nesting_ < kDeepestNesting) specialize(id);
  return id;
}

World::ImportFlags World::importFlags(SourceModuleId id) {
  ImportFlags& flags = importFlags_[id];
  if (!flags.isThere)
    for (ir::StaticId* flag : {&flags.isThere, &flags.hasEnded, &flags.hasFailed})
      *flag = module.statics.add(ir::Storage::Bool);
  return flags;
}

ir::SiteId World::site(const ir::Site& site) {
  ir::SiteId& id = sites_[site];
  if (!id) id = module.sites.add(site);
  return id;
}

void World::specialize(InstanceId id) {
  const llvm::SaveAndRestore nested(nesting_, nesting_ + 1);
  const llvm::SaveAndRestore current(worklist.current, id);
  const llvm::SaveAndRestore here(flow.here,
                                  (*this)[id].cause.function ? (*this)[id].cause : Place{(*this)[id].source});
  const llvm::SaveAndRestore escapes(flow.visibleEscapes, flow.escapeCount());
  worklist.remove(id);
  ++(*this)[id].passes;
  ++flow.epoch;
  (*this)[id].product = isObsolete(id) ? Product() : Interpreter(*this, id).run();
  ++flow.epoch;
}

void World::analyseEarly(SourceModuleId id) {
  const SourceModule& module = program.modules[id];
  if (module.isPrelude || module.exposure == Exposure::Closed || id.index == 0 || nesting_ >= kDeepestNesting)
    return;
  for (const InstanceId body : std::vector(functions_[module.body].instances))
    if ((*this)[body].passes == 0) specialize(body);
}

void World::solve() {
  for (const SourceModuleId id : program.modules.ids()) analyseEarly(id);
  while (worklist.next()) {
    while (const InstanceId id = worklist.next()) specialize(id);
    const bool holdKnowns = flow.escapeCyclesOfObjects();
    if (std::exchange(cyclesHoldKnowns, holdKnowns) != holdKnowns) worklist.changed(cycleReaders);
  }
  for (size_t index = 0; index < flow.classes().size(); ++index) {
    const FlowClass& flowClass = flow.classes()[index];
    const bool isList = flowClass.kind == Kind::List;
    if (flowClass.layout && !flowClass.parent && !flowClass.escaped &&
        flow.reachesItself(ClassId(index), isList ? Kind::List : kNatives))
      module.layouts[flowClass.layout].shape =
          isList ? ir::Layout::Shape::CyclicList : ir::Layout::Shape::Cyclic;
    if (flowClass.parent || flowClass.escaped || !Kinds{Kind::Dict, Kind::Set}.any(flowClass.kind)) continue;
    // Finalizers show the order in which a dict or set lets go of its contents.
    const Type contents = flow.field(ClassId(index), flowClass.kind == Kind::Dict ? "entries" : "table");
    if (contents.is(Kind::List) && flow[contents.native()].layout && flow.mayFinalize(contents))
      module.layouts[flow[contents.native()].layout].shape = ir::Layout::Shape::Table;
  }
}

} // namespace hasten::specialize
