// Floats in lists and instances. Storing an active one takes a *cell*: a zeroed word of the tape. Its
// position goes into a column beside the float's, so whatever moves, copies or frees the element does the
// same to it. The backward sweep adds the adjoint of each load to that cell, and reads the total where it was
// stored. A float that is not active has position 0, whose cell nothing reads.
#pragma once

#include "autodiff/activity.h"

namespace hasten::autodiff {

struct Cells {
  /// For a float that was loaded, the position that was beside it.
  std::map<ir::ValueId, ir::ValueId> positionOf;
  /// For the position of a new cell, the float that is stored. It is the constant 0 until the tape is laid
  /// out.
  std::map<ir::ValueId, ir::ValueId> storedAt;
};

Table<ir::FunctionId, Cells> addCells(ir::Module& module, const Activity& activity);

} // namespace hasten::autodiff
