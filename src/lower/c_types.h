#pragma once

#include "lower/c_library.h"
#include "syntax/meanings.h"

namespace hasten::lower {

/// What an annotation at the top level of a module means in C. Nothing if it has no meaning there.
std::optional<CType> cTypeOf(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                             syntax::Node annotation);

} // namespace hasten::lower
