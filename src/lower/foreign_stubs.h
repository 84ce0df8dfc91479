#pragma once

#include "lower/program.h"
#include "syntax/meanings.h"

namespace hasten::lower {

/// Nothing unless the `def` is a stub that compiled code can call the C function of.
std::optional<ForeignFunction> describeStub(const Program& program, const syntax::Meanings& meanings,
                                            const syntax::ProjectModule& module, syntax::Node definition);

} // namespace hasten::lower
