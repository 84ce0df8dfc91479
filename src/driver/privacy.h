// Whether another user could change what is at a path. Root is trusted, since nothing is safe from it.
#pragma once

#include "driver/files.h"

namespace hasten::driver {

/// Its message says why, and how to mend it.
class NotPrivate : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Throws NotPrivate if another user could write in the directory, or put another in its place. The path has
/// its links resolved. False if there is no such directory, so that only those above it were judged.
bool requirePrivateDirectory(const fs::path& directory);
/// For a file in a private directory: why another user may have written it. Absent when there is no such
/// file.
std::optional<std::string> exposureOf(const fs::path& file);

/// With mode 0700, like each missing directory above it.
void createPrivateDirectory(const fs::path& directory);
/// Undoes a umask that lets others write the file, or keeps its owner from reading it.
void makePrivate(const fs::path& file);

} // namespace hasten::driver
