// What a parameter's argument is likely to be. It is only ever a reason to test for that.
#pragma once

#include "specialize/world.h"

namespace hasten::specialize {

/// From an annotation such as `int` or `float | None`, or else Int if the function gives the parameter to
/// `range`. Object when nothing suggests a type.
Kinds expectedKinds(World& world, SourceFunctionId function, size_t parameter);

} // namespace hasten::specialize
