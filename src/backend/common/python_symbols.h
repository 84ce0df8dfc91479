#pragma once

#include <string>

namespace hasten::backend {

/// Makes a linked extension's uses of CPython weak. Another version of Python then loads it, and its own
/// check says what is wrong.
void weakenPythonSymbols(const std::string& path);

} // namespace hasten::backend
