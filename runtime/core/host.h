// What the code in this directory needs from its host. Beyond these it uses only the reference counting of
// objects and tagged ints in runtime.h, and memcpy and its kin.
#pragma once

#include "runtime/runtime.h"

#include <cstddef>

namespace hasten::runtime::host {

/// As realloc and free.
void* reallocate(void* block, size_t size);
void deallocate(void* block);

void raiseMemoryError();

} // namespace hasten::runtime::host
