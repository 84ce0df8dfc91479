// Small queries and edits that several passes need.
#pragma once

#include "ir/cfg.h"

namespace hasten::optimize {

/// For each value, the instruction that defines it; null for a block's parameter.
Table<ir::ValueId, const ir::Inst*> findDefinitions(const ir::Function& function);

/// True if running the instruction twice differs from running it once.
bool hasEffect(const ir::Module& module, const ir::Inst& inst);

inline ir::Inst jumpTo(ir::Edge edge) { return {.op = ir::Op::Jump, .edges = {std::move(edge)}}; }
/// Appends an int.constant to `insts`.
ir::ValueId addIntConstant(ir::Function& function, std::vector<ir::Inst>& insts, ir::Rep rep, ir::Wide value);
/// The runtime function with this symbol, declared now if it is not yet.
ir::ExternId declare(ir::Module& module, const ir::Extern& callee);

} // namespace hasten::optimize
