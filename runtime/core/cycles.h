// Structs that can be part of a cycle: where they live, and the collector that finds the dead ones.
#pragma once

#include "runtime/runtime.h"

namespace hasten::runtime::cycles {

/// A block for a struct of this layout, not zeroed. Null when memory runs out. It may collect first.
HastenStruct* allocate(const HastenLayout& layout);
void deallocate(HastenStruct* object);

/// Bytes in such structs and in the elements of lists. A collection starts when they have doubled.
extern int64_t liveBytes;

} // namespace hasten::runtime::cycles
