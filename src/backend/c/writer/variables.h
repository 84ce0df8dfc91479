// Which variables a routine reads and writes, and which of them can be one.
#pragma once

#include "backend/c/writer/routine.h"

namespace hasten::backend::c {

template <class Visit>
void forEachOfKind(const Expr& expr, Expr::Kind kind, const Visit& visit) {
  forEachNode(expr, [&](const Expr& each) {
    if (each.kind == kind) visit(each.variable);
  });
}

template <class Visit>
void forEachRead(const Expr& expr, const Visit& visit) {
  forEachOfKind(expr, Expr::Kind::Variable, visit);
}

/// Calls `visit(target, value)` for each step, and then for the value that ends the node.
template <class NodeType, class Visit>
void forEachValue(NodeType& node, const Visit& visit) {
  for (auto& step : node.steps) visit(step.target, step.value);
  if (node.value) visit(VariableId(), *node.value);
}

template <class Visit>
void forEachWrite(VariableId target, const Expr& value, const Visit& visit) {
  if (target) visit(target);
  forEachOfKind(value, Expr::Kind::Output, visit);
}

/// Makes one variable of those that are copied to each other or have one name, wherever no two of them hold
/// different values at once.
void mergeVariables(Routine& routine);

} // namespace hasten::backend::c
