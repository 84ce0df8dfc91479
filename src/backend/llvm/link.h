#pragma once

#include <span>
#include <string>

namespace hasten::backend {

/// Links the contents of object files with the runtime's archive into a shared library at `path`.
/// Needs an LlvmSession.
void linkArtifact(std::span<const std::string> objects, const std::string& archive, const std::string& path);

} // namespace hasten::backend
