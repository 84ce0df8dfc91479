#pragma once

#include "ir/ir.h"

namespace hasten {

/// Simplifies an extracted module, and drops the objects that its `def`s make, unless a function is used as a
/// value. Every `def` has run before the one call at the end, so looking a function up cannot fail.
void dropDefinitions(ir::Module& module);

} // namespace hasten
