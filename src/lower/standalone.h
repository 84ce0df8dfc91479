// What the front end knows on behalf of a program that will run without CPython.
#pragma once

#include "lower/program.h"
#include "syntax/node.h"

namespace hasten::lower {

/// A class's body never runs as a whole. Its class statement evaluates these in place, in order: the values
/// of its attributes, the defaults of its methods and its bare expressions, unless they need the rest of the
/// body.
syntax::Nodes evaluatedInClass(syntax::Node definition);
/// True if nothing else in the body has an effect.
bool onlyBindsNames(syntax::Node definition);
/// As Program::errorOf.
std::optional<Program::Error> errorOf(const std::string& statement);

} // namespace hasten::lower
