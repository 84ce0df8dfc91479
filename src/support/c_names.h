#pragma once

#include <string_view>

namespace hasten {

/// ASCII letters, digits and underscores, with no digit first.
bool isCIdentifier(std::string_view name);
/// True for a keyword of C or C++, and for a macro or type that a compiler or its commonest headers define.
bool isReservedInC(std::string_view name);
/// True if the C library or libm defines it.
bool isInCLibrary(std::string_view name);

} // namespace hasten
