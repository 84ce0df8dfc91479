// What is known of the runtime's functions beyond their declarations.
#pragma once

#include "ir/ir.h"

namespace hasten::ir {

bool needsGil(const Extern& callee);

} // namespace hasten::ir
