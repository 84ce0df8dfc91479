#pragma once

#include "check/symbols.h"

namespace hasten::check::inference {

/// Finds a module's scopes, and every place that binds a name in each. It looks at no other module.
void bindNames(Module& module);

/// The methods that put their last argument, or its items, into a container.
constexpr std::string_view kFillingMethods = "append appendleft add insert extend update setdefault";

} // namespace hasten::check::inference
