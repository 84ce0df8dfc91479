// The C backend.
#pragma once

#include "backend/c/options.h"
#include "backend/common/input.h"

namespace hasten::backend {

/// One translation unit.
std::string emitC(const Input& input, const COptions& options);
/// Writes the artifact at `path`, with a C compiler.
void buildThroughC(const Input& input, const COptions& options, const std::string& path);

} // namespace hasten::backend
