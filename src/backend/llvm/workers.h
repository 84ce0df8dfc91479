#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace hasten::backend {

/// Calls `work` with each index below `count`, in order, on at most `jobs` threads, or with 0 on one for each
/// processor. After an exception it starts no more work, and throws the first once all threads have stopped.
void forEachInParallel(size_t count, unsigned jobs, llvm::function_ref<void(size_t)> work);

} // namespace hasten::backend
