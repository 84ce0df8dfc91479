// `@vectorize` and `@guvectorize`.
#pragma once

#include "lower/program.h"
#include "syntax/meanings.h"

namespace hasten::lower {

/// Null if the definition has neither.
syntax::Node ufuncDecoratorOf(const syntax::ProjectModule& module, const syntax::Scope& function);

Ufunc describeUfunc(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                    const syntax::Scope& function);

} // namespace hasten::lower
