#pragma once

#include "ir/ir.h"

namespace hasten::autodiff {

/// Compiled code has one kind of float, but CPython's `sum` adds NumPy's in another way than its own. This
/// answers the prelude's `is_numpy_float` with whether the value may be one, and removes the marks.
void tellNumpyFloats(ir::Module& module);

} // namespace hasten::autodiff
