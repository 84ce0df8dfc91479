#pragma once

#include "specialize/call_graph.h"

namespace hasten::specialize {

/// Moves the code of the reached instances into one module, and says where Python enters it.
ir::Module assemble(World& world, const CallGraph& graph);

} // namespace hasten::specialize
