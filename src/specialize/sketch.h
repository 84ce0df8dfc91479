#pragma once

#include "lower/dialect.h"
#include "specialize/world.h"

namespace hasten::specialize {

/// It counts as a read of all that it shows.
Sketch sketchOf(World& world, const Type& type);

} // namespace hasten::specialize
