// All of a kernel's memory. Small blocks are cells of pages, and firmware's malloc gives pages and large
// blocks.
#pragma once

#include <cstddef>

namespace hasten::runtime::heap {

/// As malloc, realloc and free. A block is aligned to 16, whatever firmware's are.
void* allocate(size_t size);
void* reallocate(void* block, size_t size);
void deallocate(void* block);

/// Gives firmware back every block, in use or not.
void releaseAll();

} // namespace hasten::runtime::heap
