// A program uses few of the prelude's functions, so only their headers are parsed until one is needed.
// This goes by indentation alone, which is enough for text that ruff has formatted.
#pragma once

#include <string>
#include <string_view>

namespace hasten::lower {

/// The source with `...` for the body of each top-level function and each method. Lines keep their numbers.
std::string outlineOf(std::string_view source);

/// The whole of the function whose `def` is on this line, moved to the margin.
std::string definitionAt(std::string_view source, unsigned line);

} // namespace hasten::lower
