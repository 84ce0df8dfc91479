#pragma once

#include "ir/ir.h"
#include "runtime/image.h"

namespace hasten {

/// The payload of a standalone program: see runtime/image.h.
std::string makeImage(const ir::Module& module, const std::vector<image::Place>& places = {});

} // namespace hasten
