// The kernel's heap.
#pragma once

#include <stddef.h>

namespace hasten::firmware {

void openHeap(size_t size);
/// Takes back all that the kernel still has.
void closeHeap();

} // namespace hasten::firmware
