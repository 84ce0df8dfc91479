#include "ir/cfg.h"

#include <algorithm>
#include <ranges>

namespace hasten::ir {

Cfg::Cfg(const Function& function)
    : position_(function.blocks.size(), kUnreachable), incoming_(function.blocks.size()) {
  // Successors are visited last to first, so a branch's first target comes right after it.
  struct Visit {
    BlockId block;
    llvm::SmallVector<BlockId, 4> successors;
  };
  std::vector<Visit> stack;
  const auto enter = [&](BlockId block) {
    position_[block] = 0;
    Visit& visit = stack.emplace_back(Visit{block});
    for (const Inst& inst : std::views::reverse(function.blocks[block].insts))
      for (const Edge& edge : inst.edges) visit.successors.push_back(edge.target);
  };
  enter(Function::kEntry);
  while (!stack.empty()) {
    if (stack.back().successors.empty()) {
      order_.push_back(stack.back().block);
      stack.pop_back();
    } else if (const BlockId next = stack.back().successors.pop_back_val(); !reachable(next)) {
      enter(next);
    }
  }
  std::ranges::reverse(order_);

  for (uint32_t position = 0; position < order_.size(); ++position) {
    const BlockId block = order_[position];
    position_[block] = position;
    const std::vector<Inst>& insts = function.blocks[block].insts;
    for (uint32_t i = 0; i < insts.size(); ++i)
      for (uint32_t e = 0; e < insts[i].edges.size(); ++e)
        incoming_[insts[i].edges[e].target].push_back({block, i, e});
  }
}

Dominators::Dominators(const Function& function, const Cfg& cfg)
    : cfg_(cfg), parent_(function.blocks.size()) {
  // In a reducible graph the forward edges decide, so one sweep is enough.
  for (const BlockId block : cfg.order().drop_front()) {
    Point& common = parent_[block];
    for (const EdgeRef& edge : cfg.incoming(block)) {
      if (cfg.isBackEdge(edge.block, block)) continue;
      Point other{edge.block, edge.inst};
      if (!common.block) common = other;
      while (common.block != other.block) {
        Point& later = cfg.position(common.block) > cfg.position(other.block) ? common : other;
        later = parent_[later.block];
      }
      common.inst = std::min(common.inst, other.inst);
    }
  }
}

bool Dominators::completesBefore(Point done, BlockId block) const {
  Point point{block, 0};
  while (cfg_.position(point.block) > cfg_.position(done.block)) point = parent_[point.block];
  return point.block == done.block && done.inst < point.inst;
}

std::vector<Loop> findLoops(const Function& function, const Cfg& cfg) {
  std::vector<Loop> loops;
  for (const BlockId header : cfg.order()) {
    std::vector<BlockId> pending;
    for (const EdgeRef& edge : cfg.incoming(header))
      if (cfg.isBackEdge(edge.block, header)) pending.push_back(edge.block);
    if (pending.empty()) continue;

    Loop loop{header, {header}, llvm::BitVector(function.blocks.size())};
    loop.members.set(header.index);
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (loop.contains(block)) continue;
      loop.members.set(block.index);
      loop.blocks.push_back(block);
      for (const EdgeRef& edge : cfg.incoming(block)) pending.push_back(edge.block);
    }
    std::ranges::sort(loop.blocks, {}, [&](BlockId block) { return cfg.position(block); });
    for (Loop& outer : loops) {
      if (!outer.contains(header)) continue;
      outer.innermost = false;
      ++loop.depth;
    }
    loops.push_back(std::move(loop));
  }
  return loops;
}

Liveness::Liveness(const Function& function, const Cfg& cfg)
    : liveIn_(function.blocks.size(), llvm::BitVector(function.values.size())) {
  llvm::BitVector live(function.values.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockId id : std::views::reverse(cfg.order())) {
      const Block& block = function.blocks[id];
      live.reset();
      for (const Inst& inst : std::views::reverse(block.insts)) stepBack(inst, live);
      for (const ValueId param : block.params) live.reset(param.index);
      if (live == liveIn_[id]) continue;
      liveIn_[id] = live;
      changed = true;
    }
  }
}

void Liveness::stepBack(const Inst& inst, llvm::BitVector& live) const {
  for (const ValueId result : inst.results) live.reset(result.index);
  for (const Edge& edge : inst.edges) live |= liveIn_[edge.target];
  forEachUse(inst, [&](ValueId value) { live.set(value.index); });
}

void removeUnreachableBlocks(Function& function) {
  const Cfg cfg(function);
  Table<BlockId, Block> blocks;
  for (const BlockId id : cfg.order()) blocks.add(std::move(function.blocks[id]));
  for (Block& block : blocks)
    for (Inst& inst : block.insts)
      for (Edge& edge : inst.edges) edge.target = BlockId(cfg.position(edge.target));
  function.blocks = std::move(blocks);
}

void markColdBlocks(Function& function) {
  const Cfg cfg(function);
  Table<BlockId, uint8_t> doomed(function.blocks.size());
  for (const BlockId id : std::views::reverse(cfg.order())) {
    const Inst& last = function.blocks[id].insts.back();
    const bool raises =
        std::ranges::all_of(last.edges, [&](const Edge& edge) { return doomed[edge.target] != 0; });
    doomed[id] = raises && last.op != Op::Return && last.op != Op::Transfer;
  }
  for (const BlockId id : cfg.order().drop_front()) {
    const auto isCold = [&](const EdgeRef& edge) {
      const Block& from = function.blocks[edge.block];
      return from.cold || !has(from.insts[edge.inst].op, Terminator) || cfg.isBackEdge(edge.block, id);
    };
    function.blocks[id].cold |= doomed[id] != 0 || std::ranges::all_of(cfg.incoming(id), isCold);
  }
}

} // namespace hasten::ir
