// The vocabulary's decorators. Each gives back what it decorates, and never calls it.
#pragma once

#include "lower/program.h"
#include "syntax/meanings.h"

namespace hasten::lower {

/// True if it is sure to be one. `scope` is the one that evaluates the decorator.
bool isDirective(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                 const syntax::Scope& scope, syntax::Node decorator);

/// Notes in `function` what the decorator asks for, if it is a directive or was imported as one. An option
/// that is not constant has its default.
void applyDirective(SourceFunction& function, const syntax::Project& project,
                    const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                    const syntax::Scope& scope, syntax::Node decorator);

} // namespace hasten::lower
