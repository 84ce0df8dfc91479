#pragma once

#include "lower/type_forms.h"

namespace hasten::lower {

/// Fills in the functions and names of `program.cLibrary`. Needs the directives. Throws hasten::Refusal for
/// an export that C cannot have.
void findExports(Program& program, const syntax::Project& project, const syntax::Meanings& meanings,
                 const ScopeIds& ids);

} // namespace hasten::lower
