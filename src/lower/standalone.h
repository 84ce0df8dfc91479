// What the front end knows on behalf of a program that will run without CPython.
#pragma once

#include "lower/program.h"
#include "syntax/node.h"

namespace hasten::lower {

bool onlyBindsNames(syntax::Node definition);
/// As Program::errorOf.
std::optional<Program::Error> errorOf(const std::string& statement);

} // namespace hasten::lower
