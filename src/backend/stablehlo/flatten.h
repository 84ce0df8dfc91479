#pragma once

#include "ir/ir.h"

namespace hasten::stablehlo {

/// A program as one function, with no calls and no side edges: whatever fails, Python runs the call again.
struct FlatProgram {
  /// Its one `return` is all of the block `exit`. An instruction's location holds its line, or none.
  ir::Function function;
  ir::BlockId exit;
  /// The blocks from which every path raises.
  Table<ir::BlockId, char> isDoomed;
};

/// A Refusal that knows its line of the program. That is 0 if it has none.
struct LineRefusal {
  int line = 0;
  std::string cause;
};

/// Throws LineRefusal for recursion.
FlatProgram flatten(const ir::Module& module, ir::FunctionId entry);

} // namespace hasten::stablehlo
