// Finds the functions whose frames pydantic or pandas would look at. That is so with or without their
// plugins.
#pragma once

#include "syntax/exposure.h"

namespace hasten::syntax {

std::vector<std::pair<const Scope*, Culprit>> findFramesReadByPackages(const Project& project);

} // namespace hasten::syntax
