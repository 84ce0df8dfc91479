// Inserts retain and release. An owned reference is released after its last use, or moved if that use
// consumes it; an edge releases what its target does not need. Runs last, since a release is an effect.

#include "optimize/borrows.h"
#include "optimize/edit.h"
#include "optimize/passes.h"

#include <map>

namespace hasten::optimize {
namespace {

using namespace ir;

Inst retain(ValueId value) { return {.op = Op::Retain, .operands = {value}}; }
Inst release(ValueId value) { return {.op = Op::Release, .operands = {value}}; }

class OwnershipInserter {
public:
  OwnershipInserter(const Module& module, Function& function, const Takings& takings)
      : module_(module), function_(function), cfg_(function), borrows_(function, cfg_, takings),
        valueCount_(function.values.size()) {}

  void run() {
    for (const BlockId id : cfg_.order()) rewrite(id);
    for (Block& block : added_) function_.blocks.add(std::move(block));
  }

private:
  /// What has to happen on an edge.
  struct EdgeWork {
    BlockId target;
    /// Positions among the edge's arguments.
    std::vector<size_t> retained;
    std::vector<ValueId> released;
    auto operator<=>(const EdgeWork&) const = default;
  };

  ValueList consumedBy(const Inst& inst) const {
    if (has(inst.op, ConsumesAll)) return inst.operands;
    if (has(inst.op, ConsumesLast)) return {inst.operands.back()};
    if (inst.op == Op::CallExtern && module_.externs[ExternId(inst.imm)].consumesFirst)
      return {inst.operands.front()};
    ValueList consumed;
    if (inst.op == Op::CallFunction) {
      const Function& callee = module_.functions[FunctionId(inst.imm)];
      for (const auto [param, operand] : llvm::zip(callee.params(), inst.operands))
        if (llvm::is_contained(callee.ownedParams, param)) consumed.push_back(operand);
    }
    return consumed;
  }

  std::vector<ValueId> ownedAmong(const llvm::BitVector& values) const {
    std::vector<ValueId> owned;
    for (const unsigned index : values.set_bits())
      if (borrows_.isOwned(ValueId(index))) owned.emplace_back(index);
    return owned;
  }

  EdgeWork workOn(const Edge& edge, llvm::BitVector held) const {
    EdgeWork work{edge.target};
    held.reset(borrows_.liveIn(edge.target));
    for (const auto [position, argument] : llvm::enumerate(edge.arguments)) {
      if (borrows_.isOwned(argument) && held[argument.index])
        held.reset(argument.index);
      else if (borrows_.isCounted(argument))
        work.retained.push_back(position);
    }
    work.released = ownedAmong(held);
    return work;
  }

  static void perform(const EdgeWork& work, const ValueList& arguments, std::vector<Inst>& insts) {
    for (const size_t position : work.retained) insts.push_back(retain(arguments[position]));
    for (const ValueId value : work.released) insts.push_back(release(value));
  }

  /// Edges with the same work share the block that does it.
  void divert(Edge& edge, const EdgeWork& work, bool cold) {
    if (work.retained.empty() && work.released.empty()) return;
    const auto [found, added] =
        diversions_.try_emplace({work, cold}, function_.blocks.size() + added_.size());
    if (added) {
      Block& block = added_.emplace_back(Block{.cold = cold});
      for (const ValueId param : function_.blocks[edge.target].params)
        block.params.push_back(function_.values.add(Value(function_.values[param])));
      perform(work, block.params, block.insts);
      block.insts.push_back(jumpTo({edge.target, block.params}));
    }
    edge.target = found->second;
  }

  /// Gives the instructions that replace `inst`, and steps `live` back over it.
  std::vector<Inst> expand(Inst inst, llvm::BitVector& live, bool cold) {
    const llvm::BitVector after = live;
    borrows_.stepBack(inst, live);
    llvm::BitVector held = live;
    std::vector<Inst> insts;

    // A reference can be moved only if nothing needs it later, on any way out, or during the instruction.
    llvm::BitVector needed = after;
    for (const Edge& edge : inst.edges) {
      needed |= borrows_.liveIn(edge.target);
      for (const ValueId argument : edge.arguments) borrows_.addUse(argument, needed);
    }
    const ValueList consumed = consumedBy(inst);
    for (const ValueId operand : inst.operands)
      if (!borrows_.isOwned(operand) || llvm::count(inst.operands, operand) > llvm::count(consumed, operand))
        if (!has(inst.op, Terminator)) borrows_.addUse(operand, needed);
    for (const ValueId value : consumed) {
      if (borrows_.isOwned(value) && held[value.index] && !needed[value.index])
        held.reset(value.index);
      else if (borrows_.isCounted(value))
        insts.push_back(retain(value));
    }

    if (inst.op == Op::Jump) {
      perform(workOn(inst.edges[0], held), inst.edges[0].arguments, insts);
    } else {
      for (Edge& edge : inst.edges)
        divert(edge, workOn(edge, held), cold || inst.op != Op::Branch || function_.blocks[edge.target].cold);
    }
    if (has(inst.op, Terminator)) {
      if (has(inst.op, ConsumesAll))
        for (const ValueId lender : ownedAmong(held)) insts.push_back(release(lender));
      insts.push_back(std::move(inst));
      return insts;
    }

    const bool arrivesBorrowed = has(inst.op, Borrowed) || inst.op == Op::IntRefine;
    const ValueList results = inst.results;
    insts.push_back(std::move(inst));
    for (const ValueId result : results) {
      if (!arrivesBorrowed)
        held.set(result.index);
      else if (borrows_.isOwned(result) && after[result.index])
        insts.push_back(retain(result));
    }
    for (const ValueId value : ownedAmong(held.reset(after))) insts.push_back(release(value));
    return insts;
  }

  void rewrite(BlockId id) {
    Block& block = function_.blocks[id];
    std::vector<Inst> reversed;
    llvm::BitVector live(valueCount_);
    for (Inst& inst : llvm::reverse(block.insts)) {
      std::vector<Inst> replacement = expand(std::move(inst), live, block.cold);
      std::ranges::move(llvm::reverse(replacement), std::back_inserter(reversed));
    }
    for (const ValueId param : block.params)
      if (borrows_.isOwned(param) && !live[param.index]) reversed.push_back(release(param));
    std::ranges::reverse(reversed);
    block.insts = std::move(reversed);
  }

  const Module& module_;
  Function& function_;
  const Cfg cfg_;
  const Borrows borrows_;
  size_t valueCount_;
  std::vector<Block> added_;
  std::map<std::pair<EdgeWork, bool>, BlockId> diversions_;
};

} // namespace

void insertOwnership(Module& module) {
  const Takings takings = findTakings(module);
  for (Function& function : module.functions) OwnershipInserter(module, function, takings).run();
}

} // namespace hasten::optimize
