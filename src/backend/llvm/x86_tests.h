// Cheaper forms, on x86, of two tests of floats that nearly always pass. No pass that simplifies may follow.
#pragma once

#include <llvm/IR/Function.h>

namespace hasten::backend {

/// x86 needs two jumps to tell equal floats from unordered ones, and LLVM has the usual path take the first.
/// This moves the second into the rare path, so that testing a divisor costs one jump that is not taken.
void splitZeroTests(llvm::Function& function);

/// x86 converts a float that no int64 holds to the lowest int64, so `int(x)` can test its result instead.
void testConvertedInts(llvm::Function& function);

} // namespace hasten::backend
