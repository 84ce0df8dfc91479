#pragma once

#include "ir/ir.h"

namespace hasten::backend::c {

/// Makes the bounds checks of an innermost counted loop once, before it starts, which C compilers do not.
///
/// A copy of the loop without them runs if they all pass, and leaves nothing for the original to do.
/// Otherwise only the original runs, so errors still come at the right moment.
///
/// Needs finished code for a host with one thread. The copy assigns the same values as the original where
/// they are needed outside, so the result is no longer SSA, and is fit only to be written as C.
void addUncheckedLoops(ir::Module& module);

} // namespace hasten::backend::c
