#pragma once

#include "autodiff/backward.h"

namespace hasten::autodiff {

/// Gives each block a record of what the backward sweep still asks for, once that has been simplified. The
/// forward sweep pushes it last in the block, but before a call. Both sweeps get the tape's position as their
/// last parameter and result.
void layOutTape(const Subject& subject, ir::FunctionId id, llvm::ArrayRef<Note> notes);

} // namespace hasten::autodiff
