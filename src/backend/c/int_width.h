#pragma once

#include "backend/c/source_unit.h"

namespace hasten::backend::c {

/// For `--int-width 32`. Throws Refusal, with the line, if a function needs ints of 64 bits: because it has
/// native memory, a constant that is too large, or a word from the runtime.
void requireScalars(const SourceUnit& unit, ir::FunctionId id);

} // namespace hasten::backend::c
