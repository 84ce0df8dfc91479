// The sites that exceptions have passed.
#pragma once

#include "runtime/libc/objects.h"

namespace hasten::runtime {

/// Innermost first. A long trace has lost some of those after its first.
void forEachFrame(const Trace& trace, void (*visit)(int64_t site));

} // namespace hasten::runtime
