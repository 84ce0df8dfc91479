// Any application may patch a library, yet its speed rests on knowing its classes, functions and constants.
// So native code assumes them, and an entry tests what the code behind it assumes and misses if that has
// changed.
//
// - A class is sealed as soon as it is made: the runtime copies its dict, to compare with later.
// - A function has the code that its statement gave it. For the rest, see lower/bindings.h.
// - A constant is a global in capitals that is bound once, to a number, a text or a tuple of those.
//
// A callback could change any of these in the middle of a call. Only a *trusting* instance, whose entry never
// leads to one, assumes functions and constants. Any other tests or reads them at each use.

#include "specialize/assumptions.h"

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;

/// Nothing unless the type has only one value.
ir::ConstantId literalOf(const Type& type, ir::ConstantPool& constants) {
  if (type.isUnion()) return {};
  if (type.is(Kind::None)) return constants.none();
  if (type.is(Kind::Int)) return type.ints.single() ? constants.integer(type.ints.low) : ir::ConstantId();
  if (type.has(kUnboxable)) return type.constant;
  if (!type.is(Kind::Tuple) || type.tuple.name) return {};
  ir::Constant tuple{ir::Constant::Kind::Tuple};
  for (const Type& item : type.tuple.items())
    if (!tuple.items.emplace_back(literalOf(item, constants))) return {};
  return constants.intern(tuple);
}

void forEachBehind(World& world, InstanceId entry, llvm::function_ref<void(const Product&)> visit) {
  std::set<InstanceId> seen{entry};
  for (std::vector<InstanceId> open{entry}; !open.empty();) {
    const Product& product = world[open.back()].product;
    open.pop_back();
    visit(product);
    for (const Product::Call& call : product.calls)
      if (seen.insert(call.callee).second) open.push_back(call.callee);
  }
}

/// As when a number turns out to be an object. A call in a handler is cold too, but from its start.
bool isRareArm(const Product& product, const Step& call) {
  const auto start = std::ranges::find(product.operations, call.inst, &Step::inst);
  return start != product.operations.end() && product.code.blocks[call.block].cold &&
         !product.code.blocks[start->block].cold;
}

} // namespace

void Interpreter::noteLiteral(Global& global, const Val& value) {
  const bool isInCapitals = llvm::StringRef(global.name).upper() == global.name;
  // A bool or None is more likely a switch, which another thread may throw.
  if (!program_.isLibrary() || global.literal || !isInCapitals || value.type.has({Kind::None, Kind::Bool}) ||
      !world_.isFixed(global))
    return;
  global.literal = literalOf(refined(value).type, constants_);
  if (global.literal) world_.worklist.changed(global.readers);
}

std::optional<Val> Interpreter::assumedLiteral(const Global& global) {
  if (!global.literal || !(instance_.trusts || runsAsPython_) ||
      program_.modules[global.module].exposure == Exposure::Dynamic ||
      program_.modules[global.module].storedFromOutside.contains(global.name))
    return std::nullopt;
  Val value = constantVal(global.literal);
  // Once a tuple's identity matters, only the real one will do.
  const bool isBoxed = flow_.anyWithin(value.type, [&](const Type& type) {
    if (type.is(Kind::Tuple)) flow_[type.tuple.origin].isView = true;
    return type.has({Kind::Object, Kind::Record});
  });
  if (isBoxed) return std::nullopt;
  product_.assumptions.insert({global.module, global.name, {}, global.literal});
  product_.hasTrusted = true;
  return value;
}

std::optional<Val> Interpreter::assumedKnown(const Global& global, const Known& known, ir::ValueId object) {
  if (known.what == Known::What::Class && program_.functions[ClassBody(known.id)].sealedAfter) {
    assumeClass(global.module, global.name, ClassBody(known.id));
  } else if (known.what == Known::What::Function && instance_.trusts) {
    const ir::ConstantId code = constants_.intern({ir::Constant::Kind::Code, known.id});
    product_.assumptions.insert({global.module, global.name, {}, code});
    product_.hasTrusted = true;
  } else {
    return std::nullopt;
  }
  return Val{Type::ofKnown({.what = known.what, .id = known.id}), {object}};
}

bool Interpreter::assumeBound(const Global& global, const Known& known) {
  if (!instance_.trusts) return false;
  // The others have an assumption of their own.
  if (known.what == Known::What::Builtin)
    product_.assumptions.insert(
        {global.module, global.name, {}, constants_.intern({ir::Constant::Kind::Ellipsis})});
  return product_.hasTrusted = true;
}

void Interpreter::assumeClass(SourceModuleId module, const std::string& name, ClassBody cls) {
  if (!program_.functions[cls].sealedAfter) return;
  product_.assumptions.insert({module, name, cls});
  for (const ClassBody base : world_.classes.shapeOf(cls).mro)
    product_.assumptions.insert({program_.functions[base].module, program_.functions[base].name, base});
}

void Interpreter::noteCallOut() {
  const auto raises = [](const ir::Inst& inst) { return inst.op == Op::Raise; };
  // Making an exception is not taken for a callback.
  if (root_.inst == nullptr || std::ranges::none_of(root_.body->function.blocks[root_.block].insts, raises))
    product_.callsOut.push_back(step());
}

ir::ValueId Interpreter::holds(const Assumption& assumed) {
  const Val globals = globalsOf(assumed.module);
  const Val name = stringVal(assumed.name);
  ir::StaticId& memo = world_.assumptionMemos[assumed];
  if (!memo) memo = world_.module.statics.add(ir::Storage::I64);
  const ir::Range range = ir::Range::i64();
  const Val last{Type::ofInts(range),
                 emit_.emit(Op::StaticLoad, {}, ir::Value{ir::Rep::Int, range}, memo.index).results};
  const Val expected = assumed.cls ? intVal(assumed.cls.index) : objectVal(emit_.constant(assumed.expected));
  const Val isSame = assumed.cls ? callRuntime("is_same_class", {globals, name, last})
                                 : callRuntime("is_same_global", {globals, name, last, expected});
  const ir::ValueId inDoubt = emit_.negate(isSame.part());
  emit_.markRare(inDoubt);
  const auto verify = [&] {
    const Val found = assumed.cls ? callRuntime("verify_class", {globals, name, last, expected})
                                  : callRuntime("verify_global", {globals, name, expected});
    emit_.emit(Op::StaticInit, found.parts, {}, memo.index);
    return binary(Op::Compare, ir::Operator::NotEqual, found, intVal(0));
  };
  return choose(inDoubt, verify, [&] { return boolVal(emit_.boolConstant(true)); }).part();
}

bool withdrawTrust(World& world, Plan& plan) {
  bool any = false;
  for (const InstanceId entry : CallGraph(world).entries) {
    if (!world[entry].trusts) continue;
    bool hasTrusted = false;
    bool callsOut = false;
    forEachBehind(world, entry, [&](const Product& product) {
      hasTrusted |= product.hasTrusted;
      callsOut |=
          std::ranges::any_of(product.callsOut, [&](const Step& call) { return !isRareArm(product, call); });
    });
    if (callsOut) plan.distrustful.insert(world[entry].source);
    any |= callsOut && hasTrusted;
  }
  return any;
}

void addAssumptionTests(World& world) {
  if (!world.program.isLibrary()) return;
  for (const InstanceId entry : CallGraph(world).entries) {
    std::set<Assumption>& tested = world[entry].tested;
    forEachBehind(world, entry, [&](const Product& product) {
      tested.insert(product.assumptions.begin(), product.assumptions.end());
    });
    if (!tested.empty()) world.worklist.add(entry);
  }
  world.solve();
}

} // namespace hasten::specialize
