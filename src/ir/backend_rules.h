#pragma once

#include "ir/verify.h"

namespace hasten::ir {

/// Verifies narrowed IR that our own passes did not make. Those keep more rules than `verify` tests, and
/// backends count on them all. It cannot tell whether ranges and reference counts are right.
std::optional<Violation> checkForBackends(const Module& module);

/// A symbol, or another name, that can go into C or a linker's script as it is.
bool isPlainSymbol(std::string_view name);

} // namespace hasten::ir
