#pragma once

#include "backend/llvm/slice.h"

namespace hasten::backend {

/// The prelude is specialized for each container, so that sorting ten lists of ints makes the same code ten
/// times. This sets the program's stand-ins so that one copy serves all.
///
/// It gives the functions that must have units to themselves, each with a name that depends only on its code.
/// Inlined, a stand-in would claim to touch the layouts of the container that it was made for.
std::map<ir::FunctionId, std::string> mergeIdenticalFunctions(PlannedProgram& program);

} // namespace hasten::backend
