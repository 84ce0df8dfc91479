// Decides which references a function owns, and how long each has to live.
#pragma once

#include "ir/cfg.h"

#include <set>

namespace hasten::optimize {

/// A list layout or a static: somewhere that a reference can be taken out of.
using Place = std::pair<bool, int64_t>;
/// For each function, the places that it or its callees take references out of. The same for each extern.
struct Takings {
  Table<ir::FunctionId, std::set<Place>> ofFunctions;
  Table<ir::ExternId, std::set<Place>> ofExterns;

  /// Null unless the instruction is a call.
  const std::set<Place>* ofCall(const ir::Inst& inst) const;
};

Takings findTakings(const ir::Module& module);

/// A reference loaded from a list or static stays borrowed, at no cost, if nothing can take it out of there
/// while it is live. The list is then kept alive in its stead. So `grid[i][j]` touches no count.
class Borrows {
public:
  Borrows(const ir::Function& function, const ir::Cfg& cfg, const Takings& takings);

  /// False for scalars, small ints and null, which no count covers.
  bool isCounted(ir::ValueId value) const { return counted_[value.index]; }
  /// The function has to release it or hand it on.
  bool isOwned(ir::ValueId value) const { return owned_[value.index]; }

  /// Liveness of counted values, where using a borrowed one also uses what it is borrowed from.
  const llvm::BitVector& liveIn(ir::BlockId block) const { return liveIn_[block]; }
  void addUse(ir::ValueId value, llvm::BitVector& live) const;
  void stepBack(const ir::Inst& inst, llvm::BitVector& live) const;

private:
  void classify(const ir::Inst& inst);
  void computeLiveness();
  void ownWhatMayBeTaken(const Takings& takings);

  const ir::Function& function_;
  const ir::Cfg& cfg_;
  llvm::BitVector counted_;
  llvm::BitVector owned_;
  Table<ir::ValueId, ir::ValueId> lender_;
  std::vector<std::pair<ir::ValueId, Place>> loads_;
  Table<ir::BlockId, llvm::BitVector> liveIn_;
};

} // namespace hasten::optimize
