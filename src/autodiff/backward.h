#pragma once

#include "autodiff/cells.h"
#include "autodiff/recall.h"

namespace hasten::autodiff {

/// The program, with what has been found out about it.
struct Subject {
  ir::Module& module;
  Registers registers;
  Table<ir::FunctionId, Shape> shapes;
  Activity activity;
  Table<ir::FunctionId, Cells> cells;
  /// Absent unless the function is taped.
  Table<ir::FunctionId, ir::FunctionId> backwardOf;
};

struct Backward {
  /// It takes the adjoints of the active results, and gives those of the active parameters. It knows nothing
  /// yet of the tape's position.
  ir::Function function;
  std::vector<Note> notes;
};

Backward writeBackward(const Subject& subject, ir::FunctionId id);

} // namespace hasten::autodiff
