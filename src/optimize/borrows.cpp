#include "optimize/borrows.h"

namespace hasten::optimize {
namespace {

using namespace ir;

Place placeOf(const Inst& inst) { return {info(inst.op).immediates == "S", inst.imm}; }
bool takes(const Inst& inst) { return inst.op == Op::ListTake || inst.op == Op::StaticTake; }
bool runsOtherTasks(const Extern& callee) {
  return callee.effects == Extern::Effects::Native &&
         (callee.symbol.starts_with("hasten_wait_for_") || callee.symbol == "hasten_run_tasks");
}

} // namespace

const std::set<Place>* Takings::ofCall(const Inst& inst) const {
  if (inst.op == Op::CallExtern) return &ofExterns[ExternId(inst.imm)];
  return inst.op == Op::CallFunction ? &ofFunctions[FunctionId(inst.imm)] : nullptr;
}

Takings findTakings(const Module& module) {
  Takings takings{decltype(Takings::ofFunctions)(module.functions.size()),
                  decltype(Takings::ofExterns)(module.externs.size())};
  std::set<Place> all;
  for (const FunctionId id : module.functions.ids())
    for (const Block& block : module.functions[id].blocks)
      for (const Inst& inst : block.insts)
        if (takes(inst)) all.insert(*takings.ofFunctions[id].insert(placeOf(inst)).first);
  for (const ExternId id : module.externs.ids())
    if (runsOtherTasks(module.externs[id])) takings.ofExterns[id] = all;

  for (bool changed = true; changed;) {
    changed = false;
    for (const FunctionId id : module.functions.ids()) {
      std::set<Place>& own = takings.ofFunctions[id];
      const size_t before = own.size();
      const auto include = [&](const std::set<Place>* others) {
        if (others != nullptr && others != &own) own.insert(others->begin(), others->end());
      };
      if (const FunctionId general = module.functions[id].general) include(&takings.ofFunctions[general]);
      for (const Block& block : module.functions[id].blocks)
        for (const Inst& inst : block.insts) include(takings.ofCall(inst));
      changed |= own.size() != before;
    }
  }
  return takings;
}

Borrows::Borrows(const Function& function, const Cfg& cfg, const Takings& takings)
    : function_(function), cfg_(cfg), counted_(function.values.size()), lender_(function.values.size()) {
  for (const ValueId id : function.values.ids()) {
    const Value& value = function.values[id];
    counted_[id.index] =
        ir::isCounted(value.rep) && !(value.rep == Rep::Tagged && value.range.within(Range::small()));
  }
  owned_ = counted_;
  for (const ValueId param : function.params())
    owned_[param.index] = llvm::is_contained(function.ownedParams, param);
  for (const BlockId id : cfg.order())
    for (const Inst& inst : function.blocks[id].insts) classify(inst);
  computeLiveness();
  ownWhatMayBeTaken(takings);
  computeLiveness();
}

void Borrows::classify(const Inst& inst) {
  if (inst.op == Op::Resume)
    for (const ValueId value : inst.operands) owned_[value.index] = counted_[value.index];
  if (!has(inst.op, Borrowed) && inst.op != Op::IntRefine) return;
  const ValueId result = inst.result();
  owned_.reset(result.index);
  if (inst.op == Op::Null) counted_.reset(result.index);
  if (inst.op == Op::ListLoad || inst.op == Op::IntRefine) lender_[result] = inst.operands[0];
  if (has(inst.op, Reads) && counted_[result.index]) loads_.emplace_back(result, placeOf(inst));
}

void Borrows::addUse(ValueId value, llvm::BitVector& live) const {
  for (; value && counted_[value.index]; value = owned_[value.index] ? ValueId() : lender_[value])
    live.set(value.index);
}

void Borrows::stepBack(const Inst& inst, llvm::BitVector& live) const {
  for (const ValueId result : inst.results) live.reset(result.index);
  for (const Edge& edge : inst.edges) live |= liveIn_[edge.target];
  forEachUse(inst, [&](ValueId value) { addUse(value, live); });
}

void Borrows::computeLiveness() {
  liveIn_.assign(function_.blocks.size(), llvm::BitVector(function_.values.size()));
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockId id : llvm::reverse(cfg_.order())) {
      llvm::BitVector live(function_.values.size());
      for (const Inst& inst : llvm::reverse(function_.blocks[id].insts)) stepBack(inst, live);
      for (const ValueId param : function_.blocks[id].params) live.reset(param.index);
      changed |= live != liveIn_[id];
      liveIn_[id] = std::move(live);
    }
  }
}

void Borrows::ownWhatMayBeTaken(const Takings& takings) {
  llvm::BitVector endangered(function_.values.size());
  for (const BlockId id : cfg_.order()) {
    llvm::BitVector live(function_.values.size());
    for (const Inst& inst : llvm::reverse(function_.blocks[id].insts)) {
      stepBack(inst, live);
      const std::set<Place>* taken = takings.ofCall(inst);
      if (!takes(inst) && (taken == nullptr || taken->empty())) continue;
      for (const auto& [value, place] : loads_)
        if (live[value.index] && (takes(inst) ? place == placeOf(inst) : taken->contains(place)))
          endangered.set(value.index);
    }
  }
  owned_ |= endangered;
}

} // namespace hasten::optimize
