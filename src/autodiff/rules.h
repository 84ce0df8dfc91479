// The derivatives of the operations on floats, and of the C library's functions.
#pragma once

#include "autodiff/writer.h"

namespace hasten::autodiff {

bool hasRule(const ir::Module& module, const ir::Inst& inst);
/// Its derivative is zero wherever it has one.
bool isStepFunction(const ir::Module& module, const ir::Inst& inst);

/// What each of the first operands gets of the result's adjoint. The values given are the backward sweep's.
ir::ValueList sharesOf(const Writer& out, const ir::Inst& inst, ir::ValueId adjoint,
                       llvm::ArrayRef<ir::ValueId> operands, ir::ValueId result);

} // namespace hasten::autodiff
