// Turns half-typed source into source that Python accepts, so that the analysis has a tree to work on.
// Whatever is kept stays at its line and column.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

namespace hasten::lsp {

/// Gives the line of a source's syntax error, or nothing if it has none.
using SyntaxJudge = std::function<std::optional<int>(const std::string& source)>;

/// The last source that `judge` is given is the repaired one. Gives the lines of the statements that it
/// changed.
std::set<int> repair(std::string source, int errorLine, const SyntaxJudge& judge);

} // namespace hasten::lsp
