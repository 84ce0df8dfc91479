#pragma once

#include <llvm/IR/Function.h>

namespace hasten::backend {

/// x86 needs two jumps to tell equal floats from unordered ones, and LLVM has the usual path take the first.
/// This moves the second into the rare path, so that testing a divisor costs one jump that is not taken. No
/// pass that simplifies may follow.
void splitZeroTests(llvm::Function& function);

} // namespace hasten::backend
