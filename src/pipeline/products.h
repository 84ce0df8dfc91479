#pragma once

#include "backend/common/input.h"
#include "pipeline/pipeline.h"

namespace hasten {

/// Hands a compiled program to the backend that makes what the request asks for.
void makeProduct(const backend::Input& input, const CompileRequest& request, CompileResult& result);

/// That of the host which the form runs on.
std::string runtimeDirectoryOf(const CompileRequest& request, backend::Form form);

} // namespace hasten
