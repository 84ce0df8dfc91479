// Types and operations, in the words that `explain` uses.
#pragma once

#include "specialize/world.h"

namespace hasten::specialize {

/// As in `list[float] | None`. Several types are shown as their union.
std::string describe(World& world, llvm::ArrayRef<Type> types);
/// "scalar", "native" or "object".
std::string formOf(World& world, llvm::ArrayRef<Type> types);
/// As in "the call of `json.dumps`".
std::string describe(World& world, const Place& place);
Span spanOf(World& world, const Place& place);

} // namespace hasten::specialize
