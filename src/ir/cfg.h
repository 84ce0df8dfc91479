// Analyses of a function's control flow. Each is a snapshot: changing edges makes it stale.
#pragma once

#include "ir/ir.h"

#include <llvm/ADT/BitVector.h>

namespace hasten::ir {

/// Names an edge by where it leaves from.
struct EdgeRef {
  BlockId block;
  uint32_t inst = 0;
  uint32_t edge = 0;

  template <class FunctionType>
  auto& in(FunctionType& function) const {
    return function.blocks[block].insts[inst].edges[edge];
  }
};

/// The reachable blocks, in reverse postorder, and the edges between them.
class Cfg {
public:
  explicit Cfg(const Function& function);

  llvm::ArrayRef<BlockId> order() const { return order_; }
  bool reachable(BlockId block) const { return position_[block] != kUnreachable; }
  uint32_t position(BlockId block) const { return position_[block]; }
  llvm::ArrayRef<EdgeRef> incoming(BlockId block) const { return incoming_[block]; }
  /// Control flow is reducible, so these are exactly the edges that close a loop.
  bool isBackEdge(BlockId from, BlockId to) const { return position_[to] <= position_[from]; }

private:
  static constexpr uint32_t kUnreachable = ~uint32_t{0};
  std::vector<BlockId> order_;
  Table<BlockId, uint32_t> position_;
  Table<BlockId, llvm::SmallVector<EdgeRef, 2>> incoming_;
};

class Dominators {
public:
  /// The place before instruction `inst` of `block`.
  struct Point {
    BlockId block;
    uint32_t inst = 0;
    bool operator==(const Point&) const = default;
  };

  Dominators(const Function& function, const Cfg& cfg);

  /// The last point that every path to `block` passes. A side edge can leave its block early, so only
  /// the instructions before that point are sure to have completed.
  Point parent(BlockId block) const { return parent_[block]; }
  /// True if instruction `done.inst` of `done.block` completes on every path to the start of `block`.
  bool completesBefore(Point done, BlockId block) const;

private:
  const Cfg& cfg_;
  Table<BlockId, Point> parent_;
};

struct Loop {
  BlockId header;
  /// In reverse postorder, so the header is first. Includes the blocks of inner loops.
  std::vector<BlockId> blocks;
  llvm::BitVector members;
  /// 1 for a loop that no other contains.
  unsigned depth = 1;
  bool innermost = true;

  bool contains(BlockId block) const { return block.index < members.size() && members[block.index]; }
};

/// Outer loops come before the loops inside them.
std::vector<Loop> findLoops(const Function& function, const Cfg& cfg);

/// Which values some later instruction needs. Bits are indexed by ValueId.
class Liveness {
public:
  Liveness(const Function& function, const Cfg& cfg);

  /// Leaves out the block's own parameters.
  const llvm::BitVector& liveIn(BlockId block) const { return liveIn_[block]; }
  /// Turns the set that is live after `inst` into the set that is live before it.
  void stepBack(const Inst& inst, llvm::BitVector& live) const;

private:
  Table<BlockId, llvm::BitVector> liveIn_;
};

/// Also puts the blocks in reverse postorder.
void removeUnreachableBlocks(Function& function);

/// Marks the blocks that only lead to an exception, and those that only cold blocks and side edges lead to.
void markColdBlocks(Function& function);

/// Calls `visit` on each operand and edge argument.
template <class InstType, class Visit>
void forEachUse(InstType& inst, Visit visit) {
  for (auto& operand : inst.operands) visit(operand);
  for (auto& edge : inst.edges)
    for (auto& argument : edge.arguments) visit(argument);
}

} // namespace hasten::ir
