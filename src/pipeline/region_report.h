#pragma once

#include "lower/program.h"
#include "specialize/specialize.h"

namespace hasten {

/// Lists among the report's optimizations the regions that will be offered to a plugin, each with its nodes
/// as the help.
void noteRegions(const Program& program, specialize::Result& typed);

} // namespace hasten
