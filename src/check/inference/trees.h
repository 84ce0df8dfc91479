// What can be told from a syntax tree alone.
#pragma once

#include "check/symbols.h"

namespace hasten::check::inference {

using syntax::Kind;

/// The tree of `text`, or null with `error` set. `start` is "exec" or "eval".
syntax::Object parseText(const std::string& text, const std::string& path, const char* start,
                         std::optional<Diagnostic>& error);
/// What CPython finds only when it compiles, such as a `return` outside a function.
std::optional<Diagnostic> compileError(const Module& module);

/// The lines with a `# type: ignore`. One above the first statement covers the file, and counts as line 0.
std::set<int> ignoredLinesOf(const Module& module);

/// The value of a test of `sys.version_info`, `sys.platform`, `os.name` or `TYPE_CHECKING`.
std::optional<bool> staticTruth(Node test);

/// The `c` of `c`, `a.b.c` or `a.b.c(...)`. Empty for anything else.
std::string lastName(Node expression);
/// For a message, as in "self.items", "find(...)" or "row[0]". Empty for what has no short spelling.
std::string spell(Node expression);
/// That of a constant, with its sign.
std::optional<long long> integerValue(Node expression);
std::optional<std::string> stringValue(Node expression);
bool isNone(Node expression);
bool isEllipsis(Node expression);
/// The items between a Subscript's brackets.
Nodes subscriptItems(Node subscript);
/// The value of a call's keyword argument, or of a class's keyword. Absent if there is none.
Node keywordOf(Node call, std::string_view name);
/// True if the keyword is given as this constant.
bool hasFlag(Node call, std::string_view name, bool value);
/// Those of a function or lambda in the order of the source, without their types.
std::vector<Parameter> declaredParameters(Node function);
/// It has nothing but a docstring, `pass` and `...`.
bool isPlaceholder(const Nodes& body);
bool isDunder(std::string_view name);
/// Whether `word` is in a list with spaces between.
bool isOneOf(std::string_view word, std::string_view list);

} // namespace hasten::check::inference
