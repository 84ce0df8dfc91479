#pragma once

#include "specialize/world.h"

namespace hasten::specialize {

/// For a standalone program: each operation that needs CPython, with the calls that lead to it.
std::vector<Remark> findRefusals(World& world);

} // namespace hasten::specialize
