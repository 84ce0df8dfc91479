// Which arrays a function is likely to be given, when its callers' types do not say. Each guess gets a test.
#pragma once

#include "specialize/world.h"

namespace hasten::specialize {

struct ArrayForm {
  std::string dtype;
  /// 0 for a parameter that is not taken for an array.
  int rank = 0;
  bool operator==(const ArrayForm&) const = default;
};

/// Each guess has a form for every parameter, and the likeliest comes first. They come from what `@jit` has
/// seen, or else from annotations, from how the function uses its parameters and from the dtypes that its
/// module names.
std::vector<std::vector<ArrayForm>> guessArrays(World& world, SourceFunctionId function);

/// That of a parameter which is sure to be an array: what its annotation says, or else its subscripts.
int likelyRank(World& world, SourceFunctionId function, size_t parameter);

} // namespace hasten::specialize
