// What changes once memory has run out. Until then the pool and the arenas keep all that they have taken.
// From then on they give back what is free, or a program that drops its native values would leave CPython
// nothing.
#pragma once

#include "runtime/core/host.h"

namespace hasten::runtime::shortage {

extern HASTEN_PER_THREAD bool hasHappened;

/// Memory has run out, here or in the host.
[[gnu::cold]] void note();

/// So many values have been freed since a shortage. It reads native memory.
[[gnu::cold]] void noteDeaths(int64_t count);

/// As host::reallocate, but it draws on the pool's free chunks before it fails.
void* reallocate(void* block, size_t size);

} // namespace hasten::runtime::shortage
