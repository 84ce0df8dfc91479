#pragma once

#include <optional>
#include <string>

namespace hasten::driver {

/// The first line at which a source file imports `package`, or a part of it, by its absolute name. An import
/// under `if TYPE_CHECKING:` never runs, and does not count.
std::optional<long> lineOfAbsoluteImport(const std::string& file, const std::string& package);

} // namespace hasten::driver
