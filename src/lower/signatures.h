#pragma once

#include "lower/program.h"
#include "syntax/folding.h"
#include "syntax/scopes.h"

namespace hasten::lower {

/// Fills in the parameters and annotations of a `def` or lambda. `scope` is only used to mangle names.
void describeSignature(SourceFunction& function, syntax::Node definition, const syntax::Scope& scope,
                       syntax::Folder& folder, ir::ConstantPool& constants);

/// For a `def`.
std::vector<Decorator> describeDecorators(syntax::Node definition);

} // namespace hasten::lower
