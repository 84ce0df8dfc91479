// What importing a module of the standard library that is written in Python brings with it.
#pragma once

#include <set>
#include <string>

namespace hasten::syntax {

/// The module and all that it may import in any version, C accelerators apart. Empty for a module whose
/// members are never bound early.
std::set<std::string> modulesBehind(const std::string& name);

/// True if importing it takes long enough that a program which might not do so would notice.
bool isSlowToImport(const std::string& name);

} // namespace hasten::syntax
