#pragma once

#include "ir/ir.h"

namespace hasten::autodiff {

/// Lets the host put off each operation on arrays that is sure to be followed by another before any element
/// is read or written. It can then fuse them.
void letOperationsWait(ir::Module& module);

} // namespace hasten::autodiff
