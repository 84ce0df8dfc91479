// Offers an expression to a plugin before CPython evaluates it. See docs/regions.md.
//
// A region is at first interpreted as if it had no marker. Only if that gives an arbitrary object does the
// next pass put the offer in front of it, so numbers and arrays pay nothing. A leaf that could not be handed
// over without escaping is a miss.

#include "runtime/region_constants.h"
#include "specialize/interpreter.h"

namespace hasten::specialize {

using ir::Op;

struct RegionRunner {
  using Outcomes = Interpreter::Outcomes;

  Interpreter& in;
  llvm::ArrayRef<ir::Inst> insts;
  /// The first load of each name.
  std::vector<const ir::Inst*> leaves;
  Outcomes misses;

  void findLeaves() {
    for (const ir::Inst& inst : insts) {
      const auto isSame = [&](const ir::Inst* leaf) { return leaf->op == inst.op && leaf->imm == inst.imm; };
      if ((inst.op == Op::LoadLocal || inst.op == Op::LoadGlobal) && std::ranges::none_of(leaves, isSame))
        leaves.push_back(&inst);
    }
  }

  static bool isArbitrary(const Type& type) { return type.has(Kind::Object) && !type.data && !type.constant; }

  bool boxesFreely(const Type& type) const {
    if (type.constant) return true;
    if (type.data || (type.has(Kind::Known) && type.known.what != Known::What::Builtin)) return false;
    const Kinds scalars = in.hasRecord(type, "numpy scalar") ? Kind::Record : Kinds();
    return type.kinds.within(kUnboxable | Kind::Object | Kind::Known | scalars);
  }

  /// A library could rebind such a global, so it is an object, but a test of it would be wasted.
  bool isGuessedNumber(const ir::Inst& leaf) const {
    if (leaf.op != Op::LoadGlobal) return false;
    Global* global = in.world_.globals.find(in.currentModule(), in.constants_[ir::ConstantId(leaf.imm)].text);
    const Type type = global != nullptr ? in.flow_.read(global->value) : Type();
    return !type.empty() && type.kinds.within(kNumbers);
  }

  /// Once its instructions have run.
  bool isWorthOffering() const {
    const auto typeOf = [&](const ir::Inst* inst) { return in.root_.values[inst->result()].type; };
    const auto mayBeLibrarys = [&](const ir::Inst* leaf) {
      return isArbitrary(typeOf(leaf)) && !isGuessedNumber(*leaf);
    };
    return isArbitrary(typeOf(&insts.back())) && std::ranges::any_of(leaves, mayBeLibrarys) &&
           std::ranges::all_of(leaves, [&](const ir::Inst* leaf) { return boxesFreely(typeOf(leaf)); });
  }

  void miss() { misses.push_back({in.emit_.suspend(), Interpreter::none()}); }

  void missUnless(ir::ValueId condition) {
    auto [holds, fails] = in.emit_.branch(condition);
    if (fails) misses.push_back({std::move(fails), Interpreter::none()});
    in.emit_.resume(std::move(holds));
    if (!in.emit_.block()) in.emit_.deadEnd();
  }

  /// An unbound name is an error only where the expression reads it.
  Val load(const ir::Inst& leaf) {
    in.root_.inst = &leaf;
    const llvm::SaveAndRestore state(in.root_.state);
    return in.attempt([&] { return leaf.op == Op::LoadLocal ? in.loadLocal(leaf.imm) : in.loadGlobal(leaf); },
                      [&] { return in.objectOp(Op::Catch, {}), miss(), Interpreter::none(); });
  }

  /// These tests need no GIL, and are mostly those that the expression is about to make.
  void missIfAllAreNumbers() {
    Outcomes found;
    for (const ir::Inst* leaf : leaves) {
      if (isGuessedNumber(*leaf)) continue;
      const Val value = load(*leaf);
      if (!isArbitrary(value.type)) continue;
      const Val probed = value.type.isUnion() ? value : in.probe(value, {Kind::Int, Kind::Float});
      auto [object, number] = in.emit_.branch(in.test(probed, Kind::Object));
      if (object) found.push_back({std::move(object), Interpreter::none()});
      in.emit_.resume(std::move(number));
      if (!in.emit_.block()) break;
    }
    if (in.emit_.block()) miss();
    in.merge(std::move(found));
  }

  Val offer(const ir::Inst& marker) {
    missIfAllAreNumbers();
    const Val region = Interpreter::objectVal(in.emit_.constant(ir::ConstantId(marker.imm)));
    const ir::ValueId isDue = in.callRuntime("region_is_due", region).part();
    in.emit_.markRare(isDue);
    missUnless(isDue);
    std::vector<Val> values;
    for (const ir::Inst* leaf : leaves) {
      values.push_back(in.refined(load(*leaf)));
      missUnless(in.emit_.boolConstant(boxesFreely(values.back().type)));
    }
    in.root_.inst = &root();
    const Val result = in.callRuntime("run_region", {region, in.objectOp(Op::MakeTuple, values)});
    const ir::ValueList both{result.part(),
                             in.emit_.constant(in.constants_.intern({ir::Constant::Kind::NotImplemented}))};
    missUnless(in.emit_.negate(in.emit_.emit(Op::Is, both, ir::Value{ir::Rep::Bool}).result()));
    return result;
  }

  const ir::Inst& root() const { return insts.back(); }

  void runWithOffer(const ir::Inst& marker) {
    // No array expression may still be waiting where the paths part, or where they meet.
    const auto evaluateWaiting = [&] {
      in.root_.inst = &marker;
      if (in.usesNumpy_) in.runLazily(marker);
    };
    evaluateWaiting();
    // What the expression learns about its variables does not hold after a hit.
    const llvm::SaveAndRestore state(in.root_.state);
    Outcomes outcomes;
    const size_t objectUses = in.product_.objectUses.size();
    in.explore(in.emit_.suspend(), outcomes, [&] { return offer(marker); });
    in.product_.objectUses.resize(objectUses);
    if (!misses.empty()) {
      in.merge(std::move(misses));
      in.explore(in.emit_.suspend(), outcomes, [&] {
        in.runInsts(insts);
        evaluateWaiting();
        return in.root_.values[root().result()];
      });
    }
    in.waiting_.clear();
    in.root_.inst = &root();
    in.define(root(), in.merge(std::move(outcomes)));
  }
};

void Interpreter::runRegion(const ir::Inst& marker, llvm::ArrayRef<ir::Inst> insts) {
  if (insts.empty() || runsAsPython_) return runInsts(insts);
  RegionRunner runner{*this, insts};
  runner.findLeaves();
  if (instance_.offeredRegions.contains(&marker)) return runner.runWithOffer(marker);
  runInsts(insts);
  if (!runner.isWorthOffering()) return;
  instance_.offeredRegions.insert(&marker);
  runAgain();
}

Val Interpreter::intercept(const ir::Inst& inst) {
  Val receiver = operand(inst, 0);
  if (!RegionRunner::isArbitrary(receiver.type) || receiver.type.known) return receiver;
  return split(receiver, [&](const Val& member) {
    if (!member.type.is(Kind::Object)) return member;
    return callRuntime("intercept_receiver", {objectVal(emit_.constant(ir::ConstantId(inst.imm))), member});
  });
}

void Interpreter::tryMappedLoop(Code miss) {
  auto [loop, ordinary] = emit_.branch(callRuntime("is_ufunc_loop", {}).part());
  Outcomes ignored;
  explore(std::move(loop), ignored, [&] {
    std::vector<Val> arguments{{Type::ofKnown({.what = Known::What::Function, .id = root_.source.index}),
                                callRuntime("current_function", {}).parts}};
    for (int i = 0; i < region::kMappedOperands; ++i)
      arguments.push_back(callRuntime("peek_argument", intVal(i)));
    callHook("region.__map__", arguments);
    return emit_.leave(Op::Return, {emit_.boolConstant(true), emit_.zero(ir::Rep::Object)}), none();
  });
  // A lambda has no prologue, so nothing else enters it.
  if (program_.functions[root_.source].kind == SourceFunction::Kind::Lambda)
    explore(std::move(ordinary), ignored, miss);
  else
    emit_.resume(std::move(ordinary));
}

} // namespace hasten::specialize
