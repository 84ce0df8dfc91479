// The roads for single functions. Each extracts, specializes in a dialect, and has a backend of its own.
#pragma once

#include "extract/front_end.h"
#include "pipeline/dialects.h"
#include "pipeline/function_request.h"

namespace hasten {

/// On the libc host, with any externs whose names start `hasten_<dialect>_`. A road may change the function's
/// forms first. Throws Refusal.
TypedProgram specializeFunction(const extract::Extracted& function, const FunctionRequest& request,
                                Phases& phases, extract::Answers answers = {});

/// There is one function unless the request is for a file. What they give is cached.
FunctionOutput compileForGpu(std::vector<extract::Extracted> functions, const FunctionRequest& request,
                             Phases& phases);
FunctionOutput compileForXla(std::vector<extract::Extracted> functions, const FunctionRequest& request,
                             Phases& phases);
FunctionOutput compileGradient(std::vector<extract::Extracted> functions, const FunctionRequest& request,
                               Phases& phases);

} // namespace hasten
