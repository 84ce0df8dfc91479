// A global that can be rebound is mostly looked up only to be tested or unboxed, and dropped again:
//     %1 = global.lookup ...;  hasten_is_float %1;  hasten_unbox_float %1;  release %1
// Such a lookup is a *peek*. It counts no reference, so it does not need the GIL.
#pragma once

#include "ir/ir.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace hasten::backend {

struct Peeks {
  /// The lookups, and the releases of what they give.
  llvm::DenseSet<const ir::Inst*> uncounted;
  /// A cold path may have other uses for the value, so the edge that leads there counts it.
  llvm::DenseMap<const ir::Edge*, ir::ValueId> lateRetains;
};

Peeks findPeeks(const ir::Module& module, const ir::Function& function);

} // namespace hasten::backend
