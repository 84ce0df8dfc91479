// What the cache's files hold. Each starts with a checksum, and decodes to nothing if it is damaged.
#pragma once

#include "driver/cache.h"

namespace hasten::driver {

constexpr const char* kArtifactExtension = ".so";

std::string encodeBuild(const std::string& key, const Build& build);
/// The artifact is given by its file name alone.
std::optional<Build> decodeBuild(const std::string& key, std::string_view content);

std::string encodeUnit(const std::string& key, std::string_view object);
std::optional<std::string> decodeUnit(const std::string& key, std::string_view content);

} // namespace hasten::driver
