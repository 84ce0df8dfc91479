// Ties a profile to a program's functions.
#pragma once

#include "lower/program.h"

namespace hasten::specialize {

/// Has each function count what it does.
void prepareForProfiling(Program& program);
/// Gives a remark for each function that has changed since. The profile has to outlive the program.
std::vector<Remark> followProfile(Program& program, const Profile& profile);

} // namespace hasten::specialize
