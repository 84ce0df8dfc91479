// Divides a program into units, each of which is compiled and cached on its own.
#pragma once

#include "backend/llvm/slice.h"

namespace hasten::backend {

struct UnitPlan {
  /// Starts the symbols through which it reaches the program's data.
  std::string prefix;
  Tier tier = Tier::Cold;
  /// Some are private copies of functions that other units define too.
  std::vector<ir::FunctionId> defined;
  /// Those that other units call, in order of id.
  std::vector<ir::FunctionId> exported;
};

/// Also gives the program's functions their symbols and stand-ins. The largest unit comes first.
std::vector<UnitPlan> partition(PlannedProgram& program);

} // namespace hasten::backend
