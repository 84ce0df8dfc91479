// The passes that run on LLVM IR.
#pragma once

#include "backend/llvm/backend.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace hasten::backend {

/// Inlines the runtime where calls ask for that, and optimizes at level 1, 2 or 3.
void optimize(llvm::Module& module, llvm::TargetMachine& machine, const LlvmOptions& options);

/// Turns 128-bit divisions into loops. The code generator would call a library that the user may not have.
void expandWideDivisions(llvm::Module& module);

} // namespace hasten::backend
