// Recovers loops and branches from a routine's graph.
#pragma once

#include "backend/c/writer/routine.h"

namespace hasten::backend::c {

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
  enum class Kind : uint8_t { Step, If, While, Break, Continue, Goto, Label, Return, Unreachable };
  Kind kind = Kind::Step;
  int32_t line = 0;
  /// A While with none goes on until something leaves it.
  std::optional<Expr> value;
  VariableId target;
  /// For a Goto or a Label: the node, and whether it leads only to an exit.
  NodeId node;
  bool isExit = false;
  Statements body, otherwise;
  /// To be declared just before it.
  std::vector<VariableId> declared;
};

/// Any graph will do: what has no better form becomes a `goto`. Each label that is left has one.
Statements structure(const Routine& routine);

} // namespace hasten::backend::c
