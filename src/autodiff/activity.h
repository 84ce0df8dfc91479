// Which values depend on the arguments that are differentiated. A *varied* value is such a float, or the
// handle of such an array. An *active* one is a varied float, and has an adjoint.
#pragma once

#include "ir/ir.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <set>

namespace hasten::autodiff {

struct FunctionActivity {
  llvm::BitVector varied, variedResults;
  /// It has an active value or changes an array, or calls a function that does. Only then does it get two
  /// sweeps.
  bool isTaped = false;

  bool isVaried(ir::ValueId value) const { return value.index < varied.size() && varied[value.index]; }
  bool isActive(const ir::Function& function, ir::ValueId value) const {
    return isVaried(value) && function.repOf(value) == ir::Rep::F64;
  }
};

using Column = std::pair<ir::LayoutId, int64_t>;

struct Activity {
  Table<ir::FunctionId, FunctionActivity> functions;
  /// Those that are ever given a varied value.
  std::set<Column> columns;
};

/// Marks what `makesVaried` says, and follows that through branches, calls and memory.
Activity
propagate(const ir::Module& module,
          llvm::function_ref<bool(ir::FunctionId, const ir::Inst&, const FunctionActivity&)> makesVaried);

/// Throws Obstacle.
Activity findActivity(const ir::Module& module);

} // namespace hasten::autodiff
