// How a backward sweep comes by the values of the forward one. In order of preference, a value is a constant,
// is carried round a loop that does not change it, is computed again from such values and the count of
// rounds, or is read from the record that its block has put on the tape.
//
// A read is at first only a placeholder. Those that `simplify` leaves decide what is recorded.
#pragma once

#include "autodiff/shape.h"
#include "autodiff/writer.h"

namespace hasten::autodiff {

/// What a placeholder stands for.
struct Note {
  /// Of the forward sweep, as is the value.
  ir::BlockId block;
  ir::ValueId value;
  /// The value is the position of a cell, whose content is wanted.
  bool isCell = false;
};

/// The index of its note, if the instruction is a placeholder.
std::optional<size_t> noteOf(const ir::Inst& inst);

/// Where each round of a loop starts in the backward sweep. It dominates the rest of that loop.
struct LoopHead {
  ir::BlockId block;
  /// The forward sweep's count of rounds, in the round that is next to be undone.
  ir::ValueId count;
  /// Only its header leaves the loop. A round then starts at the header, and the other blocks are one behind.
  bool leavesAtHeader = false;
  /// The blocks that jump here, with the forward sweep's landing for those that come from outside.
  std::vector<std::pair<ir::BlockId, ir::BlockId>> arrivals;
};

class Recall {
public:
  /// `mirrors` has the backward sweep's block for each of the forward one's, and the code goes there.
  Recall(const ir::Function& forward, const Shape& shape, Writer backward,
         const Table<ir::BlockId, ir::BlockId>& mirrors, const Table<LoopId, LoopHead>& heads);

  /// An int that does not fit 64 bits gives its low ones.
  ir::ValueId value(ir::ValueId wanted, ir::BlockId at) { return get({wanted, false}, at); }
  /// The address of an array's adjoints.
  ir::ValueId adjoints(ir::ValueId handle, ir::BlockId at) { return get({handle, true}, at); }
  ir::ValueId cell(ir::ValueId position, ir::BlockId at) { return placeholder({at, position, true}, kFloat); }

  /// Passes the loops' heads what has been asked of them.
  std::vector<Note> finish();
  ir::BlockId failure() const { return failure_; }

private:
  /// A value, and whether it is a handle whose adjoints are meant.
  using Key = std::pair<ir::ValueId, bool>;
  struct Induction {
    ir::ValueId start, step;
    ir::Op op;
  };

  ir::ValueId get(Key key, ir::BlockId at);
  ir::ValueId make(ir::ValueId wanted, ir::BlockId at);
  ir::ValueId recompute(const ir::Inst& inst, ir::BlockId at);
  ir::ValueId placeholder(Note note, ir::Value result);
  ir::Value held(ir::ValueId value) const;
  ir::ValueId source(ir::ValueId value, bool throughRefinements) const;
  /// True for a read of a float that is the same whenever the backward sweep repeats it.
  bool isSteadyRead(const ir::Inst& inst) const;
  bool isFixed(ir::ValueId value) const;
  bool isInvariant(ir::ValueId value, LoopId loop) const;
  bool isFree(ir::ValueId value, LoopId loop, int depth = 0) const;
  std::optional<Induction> inductionOf(ir::ValueId value, LoopId loop) const;

  const ir::Function& forward_;
  const Shape& shape_;
  const Writer out_;
  const Table<ir::BlockId, ir::BlockId>& mirrors_;
  const Table<LoopId, LoopHead>& heads_;
  const Table<ir::ValueId, const ir::Inst*> definitions_;
  Table<ir::ValueId, ir::BlockId> homes_;
  const ir::BlockId failure_;
  const bool changesArrays_ = changesArrays(out_.module);
  std::map<std::pair<ir::BlockId, Key>, ir::ValueId> known_;
  /// The parameters of each loop's head, in order.
  Table<LoopId, std::vector<std::pair<Key, ir::ValueId>>> carried_;
  std::vector<Note> notes_;
};

} // namespace hasten::autodiff
