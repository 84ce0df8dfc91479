// The form of control flow that can be run backward:
//   - A call is followed by a jump, so that a block's record and its callee's do not interleave.
//   - One block returns.
//   - A loop's header has one edge from outside and one from inside, and a parameter that counts the rounds.
//   - An edge that leaves a loop leaves only that one, for a *landing* that nothing else leads to.
//   - Any other block where paths meet has a parameter that says which was taken.
// The parameters that nothing comes to use are left for `simplify`.
#pragma once

#include "ir/cfg.h"

namespace hasten::autodiff {

using LoopId = Id<struct LoopTag>;

inline constexpr ir::Value kRoundCount{ir::Rep::Int, ir::Range::length()};

struct LoopShape {
  LoopId parent;
  ir::BlockId preheader, header, latch;
  std::vector<ir::BlockId> landings;
  /// How many times the back edge has been taken.
  ir::ValueId count;
};

struct Shape {
  /// Absent if the function never returns.
  ir::BlockId exit;
  /// Outer ones come first.
  Table<LoopId, LoopShape> loops;
  /// The innermost. A landing belongs to the parent of the loop that it leaves.
  Table<ir::BlockId, LoopId> loopOf;
  /// The index in `Cfg::incoming` of the edge that was taken.
  Table<ir::BlockId, ir::ValueId> choice;

  bool contains(LoopId loop, ir::BlockId block) const {
    LoopId inner = loopOf[block];
    while (inner && inner != loop) inner = loops[inner].parent;
    return inner == loop;
  }
};

/// Needs: dropErrorPaths.
Shape shapeForReversal(ir::Module& module, ir::Function& function);

/// Moves the instructions from `position` on to a new block, and leaves the old one with no terminator.
ir::BlockId splitBlock(ir::Function& function, ir::BlockId id, size_t position);

} // namespace hasten::autodiff
