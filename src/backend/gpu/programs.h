// What a kernel of the `tile` form needs besides its models. prelude/gpu/programs.py has the rest.
#pragma once

#include "backend/gpu/kernel.h"

namespace hasten::gpu {

/// Each program is a block of so many threads.
constexpr int kProgramThreads = 128;

/// Removes the barriers that order no two accesses, and keeps a thread's failure from leaving the others in a
/// loop.
void finishPrograms(Kernel& kernel);

} // namespace hasten::gpu
