// Chooses the rep of each int, for the general body and for the fast one.
#pragma once

#include "ir/cfg.h"

namespace hasten::optimize {

/// The rep that holds every value of the range. Signatures and the general body use it.
ir::Rep naturalRep(ir::Range range);
/// What the rep holds; for tagged, what it holds without a big int.
ir::Range capacityOf(ir::Rep rep);
/// The rep in which an int is passed to the instruction, or comes from it, where that is not up to narrowing.
std::optional<ir::Rep> fixedOperandRep(const ir::Module& module, const ir::Function& function,
                                       const ir::Inst& inst, size_t index);
std::optional<ir::Rep> fixedResultRep(const ir::Module& module, const ir::Inst& inst, size_t index);

/// One body's rep and range for each value of the function.
using Widths = Table<ir::ValueId, ir::Value>;

Widths generalWidths(const ir::Function& function);
/// Bets that every int without a proven range fits 64 bits, unless the code shows that it is meant not to.
/// The bets tighten the ranges of what is computed from those ints.
Widths fastWidths(const ir::Module& module, const ir::Function& function, const ir::Cfg& cfg);

/// The rep in which a two-operand int op computes.
ir::Rep workingRep(const Widths& widths, const ir::Inst& inst);
/// What such an op can give, before any check.
ir::Range exactRange(const Widths& widths, const ir::Function& function, const ir::Inst& inst);

} // namespace hasten::optimize
