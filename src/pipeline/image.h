#pragma once

#include "ir/ir.h"

namespace hasten {

/// The payload of a standalone program: see runtime/image.h.
std::string makeImage(const ir::Module& module);

} // namespace hasten
