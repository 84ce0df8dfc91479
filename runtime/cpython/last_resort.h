// Memory set aside for the few small allocations whose callers have no way to fail.
#pragma once

namespace hasten::runtime {

/// Null while it is spent.
extern void* lastResort;

/// Sets it aside, unless there is no memory or this thread still has a MemoryError coming.
[[gnu::cold]] void renewLastResort();

/// Call it when such an allocation fails, and then try again. The thread gets its MemoryError at the next
/// poll instead of now. It ends the process if the memory has been spent already.
[[gnu::cold]] void spendLastResort();

} // namespace hasten::runtime
