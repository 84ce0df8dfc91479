#pragma once

#include "runtime/runtime.h"

namespace hasten::runtime {

/// Releases the elements of a list that has lost its last reference, and frees it.
void destroyList(HastenList* list);

} // namespace hasten::runtime
