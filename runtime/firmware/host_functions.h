// Stand-ins for the C functions that the host carries out.
#pragma once

namespace hasten::firmware {

/// Null if the host has no such function. The name must last as long as the kernel.
const void* findHostFunction(const char* name);
void forgetHostFunctions();

} // namespace hasten::firmware
