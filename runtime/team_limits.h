// The limits of a parallel loop. The compiler, the driver and the runtime all read them.
#pragma once

namespace hasten::team {

constexpr int kMostThreads = 256;
/// The variables that one loop may add to or multiply.
constexpr int kMostTotals = 8;

} // namespace hasten::team
