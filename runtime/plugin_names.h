// How a Builtin constant names a member of a plugin's library, or of its glue.
#pragma once

#include "runtime/dtypes.h"

#include <string>

namespace hasten {
namespace plugin {

/// As in "library:scipy.special.erf" and "glue:hasten.plugins.scipy.glue.quad".
constexpr std::string_view kMemberPrefix = "library:", kGluePrefix = "glue:";

constexpr bool isMember(std::string_view name) { return name.starts_with(kMemberPrefix); }
constexpr bool isGlue(std::string_view name) { return name.starts_with(kGluePrefix); }
constexpr bool owns(std::string_view name) { return isMember(name) || isGlue(name); }

inline std::string memberNamed(std::string_view dotted) { return std::string(kMemberPrefix).append(dotted); }
inline std::string glueNamed(std::string_view dotted) { return std::string(kGluePrefix).append(dotted); }

} // namespace plugin

/// Such a constant is looked up at its first use, so nothing is imported sooner than the program says.
constexpr bool isBoundLate(std::string_view name) { return numpy::owns(name) || plugin::owns(name); }

} // namespace hasten
