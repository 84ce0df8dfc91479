// Lets a test that implies a check's passing go first, so that the usual path has one jump instead of two.
#pragma once

#include <llvm/IR/Instructions.h>

namespace hasten::backend {

/// Goes straight to `target` if the condition has this outcome, and to `check` otherwise. The target's phis
/// get what they would from `source`, or from the check's own block if that is null.
llvm::BranchInst* addShortcut(llvm::BranchInst& check, llvm::Value* condition, bool outcome,
                              llvm::BasicBlock* target, llvm::BasicBlock* source = nullptr);

/// The comparison that the block branches on, if the block holds nothing else and nothing else uses it.
llvm::CmpInst* loneComparison(llvm::BasicBlock& block);

/// Makes the lone comparison before the check that leads to it. The caller knows that the check passes
/// whenever the comparison has this outcome, or makes the copy that it gets back stricter.
llvm::Instruction* compareFirst(llvm::BranchInst& check, llvm::CmpInst& comparison, bool outcome);

} // namespace hasten::backend
