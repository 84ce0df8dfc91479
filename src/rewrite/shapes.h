// What inference reads from the syntax alone.
#pragma once

#include "rewrite/lattice.h"

namespace hasten::rewrite {

/// For an empty container, or one of empty containers or None: its type, with Never for what it lacks.
/// Null for any other expression.
TypeRef hollowTypeOf(const Program& program, const Module& module, Node value);
/// True unless every path through the statements returns, raises or exits.
bool canReachEnd(const Program& program, const Module& module, const Nodes& statements);
/// Null for a parameter without one.
Node defaultOf(Node function, Node parameter);

} // namespace hasten::rewrite
