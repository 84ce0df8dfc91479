#pragma once

#include "backend/llvm/unit.h"

namespace hasten::backend {

/// For `@cpu.target`: copies the finished function, lets the copy use the features, and has the original hand
/// each call to it where the processor has them all. `features` is as in ir::Directives.
void addCopyWithFeatures(Unit& unit, llvm::Function& function, llvm::StringRef features);

} // namespace hasten::backend
