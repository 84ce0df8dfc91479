// Profiles as files. docs/profiles.md gives the format.
#pragma once

#include "driver/files.h"
#include "support/profile.h"

namespace hasten::driver {

/// Throws Failure unless the file is a profile of a version that this release reads.
Profile readProfile(const fs::path& file);
std::string profileToJson(const Profile& profile);
/// Adds the counts. Where a function has changed, the newer ones replace the older.
void mergeProfile(Profile& older, const Profile& newer);

} // namespace hasten::driver
