#pragma once

#include "backend/common/input.h"
#include "pipeline/packaging.h"

namespace hasten {

/// The JSON from which python/hasten/backends/ir.py makes its view of the program.
std::string viewOfIr(const backend::Input& input, const Packaging& packaging);

} // namespace hasten
