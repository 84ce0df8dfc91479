// Lets LLVM hoist the loads of a list's length and data pointer above the bounds checks of a loop.
//
// It hoists only what is safe to read early, and has no way to say that of a phi. Nor would it be true of
// every list, since a union's absent member is null. So optimized code reads a header through a marker: a
// pure call whose result is always readable, being the list or else an empty header.
#pragma once

namespace llvm {
class IRBuilderBase;
class Module;
class Value;
} // namespace llvm

namespace hasten::backend {

/// The list is not null at this point.
llvm::Value* markListHeader(llvm::IRBuilderBase& builder, llvm::Value* list);

/// Replaces the markers. Only those that have been hoisted need a test for null.
void lowerListHeaders(llvm::Module& module);

} // namespace hasten::backend
