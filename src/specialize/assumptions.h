#pragma once

#include "specialize/call_graph.h"

namespace hasten::specialize {

/// Plans not to trust behind the entries that have turned out to call out. True if there are any.
bool withdrawTrust(World& world, Plan& plan);

/// Once the fixpoint has settled, has each entry test what the code behind it assumes.
void addAssumptionTests(World& world);

} // namespace hasten::specialize
