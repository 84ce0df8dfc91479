// Which values `copy` would duplicate just as their layouts say.
#pragma once

#include "specialize/world.h"

namespace hasten::specialize {

/// True if a class of the Struct member has a say in how it is copied.
bool hasCopyHook(World& world, const Type& instance);

/// True if a deep copy of it is a clone of each native value that it reaches, but for the order of sets.
bool isPlainData(World& world, const Type& type);

} // namespace hasten::specialize
