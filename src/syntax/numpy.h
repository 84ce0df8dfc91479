// Whether native code may rely on NumPy's behaviour. Compiling never imports it.
#pragma once

#include "syntax/exposure.h"

namespace hasten::syntax {

/// What lets an array's shape, dtype or flags change while it lives, or makes underflow an event. Native code
/// keeps the first three in registers, and never looks for the last.
std::optional<Culprit> findNumpyHazard(const Project& project);

/// True if `import numpy` gives NumPy 2, and the project leaves it alone. A library's entries test the
/// former.
bool isStableNumpy(const Project& project, const Exposures& exposures);

/// As in `np.uint8` and `"int32"`.
std::vector<std::string> dtypesNamedIn(const Scopes& scopes);

} // namespace hasten::syntax
