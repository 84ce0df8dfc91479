// What the specializer needs to know of a lowered function before it looks at any types.
#pragma once

#include "ir/cfg.h"
#include "lower/program.h"

#include <map>

namespace hasten::specialize {

/// Variables are numbered: the function's locals first and then, in a module's body, the globals it stores.
class Body {
public:
  Body(const ir::Function& function, const SourceFunction& source);

  const ir::Function& function;
  const ir::Cfg cfg;
  /// The first locals hold the arguments.
  const size_t parameterCount;

  size_t variableCount() const { return function.locals.size() + globals_.size(); }
  /// The variable that an instruction reads or writes, if any.
  std::optional<uint32_t> variableOf(const ir::Inst& inst) const;
  /// Empty for a temporary.
  std::string nameOf(uint32_t variable, const ir::ConstantPool& constants) const;
  /// The number of each global, by its name.
  const std::map<ir::ConstantId, uint32_t>& globals() const { return globals_; }
  /// True if one instruction, outside any loop, is all that stores or deletes this global here.
  bool storesOnce(ir::ConstantId name) const;

  /// True if its only use is as the `**mapping` of calls.
  bool isOnlyPassedOn(uint32_t variable) const;
  bool isChanged(size_t variable) const { return stores_[variable] != 0; }
  const ir::Inst& definitionOf(ir::ValueId value) const { return *definitions_[value]; }

  bool isUsed(ir::ValueId value) const { return uses_[value] > 0; }
  /// True if one run of its definition can reach several uses.
  bool isShared(ir::ValueId value) const { return uses_[value] > 1; }

  /// The blocks that follow the yields.
  llvm::ArrayRef<ir::BlockId> resumptions() const { return resumptions_; }
  /// The loops that have one of those, inner ones first.
  const std::vector<ir::Loop>& resumedLoops() const { return resumedLoops_; }
  /// True if the value is still needed after some yield.
  bool outlastsYield(ir::ValueId value) const;
  bool delegates() const { return delegates_; }

  const llvm::BitVector& liveIn(ir::BlockId block) const { return liveIn_[block]; }
  /// For a loop's header, the variables that the loop changes; otherwise null.
  const llvm::BitVector* changedInLoop(ir::BlockId block) const;
  bool hasLoops() const { return !changedInLoop_.empty(); }
  /// The headers of the loops that the block is in, the outermost first.
  llvm::ArrayRef<ir::BlockId> loopsAround(ir::BlockId block) const { return loopsAround_[block]; }
  unsigned loopDepth(ir::BlockId block) const { return loopsAround_[block].size(); }

private:
  void findLoopVariables();
  void findLiveVariables();

  std::map<ir::ConstantId, uint32_t> globals_;
  std::map<ir::BlockId, llvm::BitVector> changedInLoop_;
  Table<ir::ValueId, const ir::Inst*> definitions_;
  Table<ir::ValueId, unsigned> uses_;
  std::vector<ir::BlockId> resumptions_;
  std::vector<ir::Loop> resumedLoops_;
  bool delegates_ = false;
  Table<ir::BlockId, llvm::SmallVector<ir::BlockId, 2>> loopsAround_;
  Table<ir::BlockId, llvm::BitVector> liveIn_;
  /// For each variable, its stores; one in a loop counts as many.
  std::vector<unsigned> stores_;
};

} // namespace hasten::specialize
