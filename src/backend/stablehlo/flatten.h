#pragma once

#include "backend/stablehlo/backend.h"

namespace hasten::stablehlo {

/// A program as one function, with no calls and no side edges: whatever fails, Python runs the call again.
struct FlatProgram {
  /// Its one `return` is all of the block `exit`. An instruction's location is the number of its site, if it
  /// has one.
  ir::Function function;
  ir::BlockId exit;
  /// The blocks from which every path raises.
  Table<ir::BlockId, char> isDoomed;
};

/// Throws SiteRefusal for recursion.
FlatProgram flatten(const ir::Module& module, ir::FunctionId entry);

} // namespace hasten::stablehlo
