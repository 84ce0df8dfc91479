// Runs a flat program over states, and writes the StableHLO for whatever is not constant.
#pragma once

#include "backend/stablehlo/flatten.h"
#include "backend/stablehlo/state.h"
#include "ir/cfg.h"

namespace hasten::stablehlo {

class Translator {
public:
  /// `arguments` are what the prelude's `xla_argument` gives. An array among them has its tensor as its
  /// value.
  Translator(const ir::Module& module, const FlatProgram& program, std::vector<Item> arguments);

  /// Gives the state at the end. Throws SiteRefusal.
  State run(Graph& graph);

private:
  /// The blocks that may be run now.
  struct Scope {
    /// Those of this loop, but for its header.
    const ir::Loop* loop = nullptr;
    /// Those that this block dominates.
    ir::BlockId dominator;
  };
  using Action = llvm::function_ref<void(State&)>;

  // control.cpp
  bool isInScope(ir::BlockId block, Scope scope) const;
  void advance(State& state, Scope scope);
  void whenAt(State& state, ir::BlockId block, Action action);
  void choose(State& state, Value condition, Action ifTrue, Action ifFalse);
  void runBlock(State& state, ir::BlockId block, const std::optional<Scope>& onward);
  void runBranch(State& state, const ir::Inst& branch, const std::optional<Scope>& onward);
  void follow(State& state, const ir::Edge& edge);
  void keepTargets(State& state, llvm::function_ref<bool(ir::BlockId)> isKept) const;

  // loops.cpp
  void runLoop(State& state, const ir::Loop& loop);
  bool runRound(State& state, const ir::Loop& loop);
  bool runAsWhile(State& state, const ir::Loop& loop, bool mayAskForRound);

  // instructions.cpp
  Item evaluate(State& state, const ir::Inst& inst);
  Value evaluateInts(State& state, const ir::Inst& inst);
  Item evaluateList(State& state, const ir::Inst& inst);
  Item constantItem(ir::ConstantId id) const;
  Item orZero(Graph& graph, const Item& held, const ir::Inst& load) const;

  // externs.cpp
  Item callExtern(State& state, const std::string& symbol, const std::vector<Item>& operands);

  const ir::Module& module_;
  const FlatProgram& program_;
  const ir::Function& function_;
  std::vector<Item> arguments_;
  ir::Cfg cfg_;
  ir::Dominators dominators_;
  ir::Liveness liveness_;
  std::vector<ir::Loop> loops_;
  ir::SiteId site_;
  size_t steps_ = 0;
};

/// Thrown for an instruction that has no translation. On a rare path it only leaves the call to Python.
class Untranslated : public Refusal {
public:
  using Refusal::Refusal;
};

/// The value of a Raw.
Value rawValue(const Item& item);

} // namespace hasten::stablehlo
