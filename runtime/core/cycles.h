// Structs and lists that can be part of a cycle: where they live, and the collector that finds the dead ones.
#pragma once

#include "runtime/runtime.h"

namespace hasten::runtime::cycles {

/// A block for a struct or list of this layout, not zeroed. Null when memory runs out. It may collect first.
HastenStruct* allocate(const HastenLayout& layout);
void deallocate(HastenStruct* object);

/// Bytes in the elements of lists. A collection starts when they, or the bytes in such structs, have doubled.
extern int64_t listBytes;

} // namespace hasten::runtime::cycles
