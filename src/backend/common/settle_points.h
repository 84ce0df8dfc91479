// The runtime makes a caught exception's traceback only when asked to: see runtime/cpython/trail.h.
#pragma once

#include "backend/common/plan.h"

#include <llvm/ADT/DenseSet.h>

namespace hasten::backend {

/// True if Python code may run in the instruction without the runtime having settled the traceback. A call of
/// another function does not count.
bool exposesTraceback(const ir::Module& module, const ir::Inst& inst);

/// The instructions that need a call of hasten_settle_traceback before them: on each path from a `catch`, the
/// first that could show the exception to Python, or that follows the end of the handler.
llvm::DenseSet<const ir::Inst*> findSettlePoints(const ir::Module& module, const Plan& plan,
                                                 const ir::Function& function);

} // namespace hasten::backend
