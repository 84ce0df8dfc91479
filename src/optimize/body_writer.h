// Writes a copy of a function in which every int has a width.
#pragma once

#include "optimize/widths.h"

namespace hasten::optimize {

/// The copy keeps the original's block and value ids, and adds more of each.
class BodyWriter {
public:
  BodyWriter(ir::Module& module, const ir::Function& original, const ir::Cfg& cfg, Widths widths);
  virtual ~BodyWriter() = default;

  ir::Function write();
  const Widths& widths() const { return widths_; }

protected:
  /// The place before instruction `inst` of a block of the original.
  using Point = ir::Dominators::Point;

  /// Called at the start of each block, before its parameters are converted; before each instruction; and
  /// after one with an effect, before its results are converted.
  virtual void enterBlock(ir::BlockId /*block*/) {}
  virtual void reach(Point /*point*/) {}
  virtual void passEffect(Point /*after*/) {}
  virtual void leaveBlock(ir::BlockId /*block*/) {}
  /// Called when a conversion has replaced a value that an exit may carry.
  virtual void replaced() {}
  /// Where to go when an int does not fit its width. Nothing if this body makes no bets.
  virtual std::optional<ir::Edge> lostBet() { return std::nullopt; }

  std::vector<ir::Inst>& insts() { return copy_.blocks[block_].insts; }
  /// The value in the copy that now stands for one of the original.
  ir::ValueId current(ir::ValueId original) const { return current_[original]; }
  /// The original's value in this rep. It is known to be within `range`.
  ir::ValueId as(ir::ValueId original, ir::Rep rep, ir::Range range = ir::Range::all());
  ir::ValueId constantAs(ir::Wide value, ir::Rep rep);
  ir::ValueId emitConvert(ir::ValueId value, ir::Value to, std::optional<ir::Edge> otherwise);

  ir::Module& module_;
  const ir::Function& original_;
  const ir::Cfg& cfg_;
  Table<ir::ValueId, const ir::Inst*> definitions_;
  ir::Function copy_;
  /// The block of the copy that is being written.
  ir::BlockId block_;

private:
  void writeInst(ir::Inst inst, Point point);
  void writeArithmetic(ir::Inst inst);
  void writeComparison(ir::Inst inst);
  void writeJump(ir::Inst inst);
  /// Gives an original value its chosen width, from the rep that it was produced in.
  void settle(ir::ValueId original);

  Widths widths_;
  Table<ir::ValueId, ir::ValueId> current_;
  llvm::BitVector used_;
};

} // namespace hasten::optimize
