#pragma once

#include "autodiff/shape.h"

namespace hasten::autodiff {

/// Where each round of a loop reads the same element of an array, the backward sweep would wait in each for
/// its own last addition to memory. This gives the derivative to a *stand-in* before the loop, whose adjoint
/// is in SSA. The read stays where it is, since the loop may have no rounds.
void addStandInsForReads(ir::Module& module, ir::Function& function, const Shape& shape);

} // namespace hasten::autodiff
