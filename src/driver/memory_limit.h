// Under a limit on memory, `run` compiles in a child. The program then has all of its allowance to itself,
// and runs as Python if the compiler runs out, which LLVM cannot recover from.
#pragma once

#include "driver/builder.h"

namespace hasten::driver {

/// Empty where there is no limit. The job has to outlive it.
Builder::Compiler compilerUnderMemoryLimit(const Job& job);

} // namespace hasten::driver
