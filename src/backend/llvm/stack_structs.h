#pragma once

#include "runtime/abi.h"

#include <llvm/IR/PassManager.h>

namespace llvm {
class CallInst;
}

namespace hasten::backend {

/// Tells StackStructs that the call allocates a struct of this size, which has references in these slots.
void markStructAllocation(llvm::CallInst& call, uint64_t size, llvm::ArrayRef<HastenLayout::Slot> slots);

/// Moves to the stack, and so to registers, each struct whose address is used only to reach its fields and to
/// count references. Its death then only releases what it holds, which may free those structs in turn.
///
/// One slot serves every round of a loop, since a struct that lived into the next would pass through a phi.
struct StackStructs : llvm::PassInfoMixin<StackStructs> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

} // namespace hasten::backend
