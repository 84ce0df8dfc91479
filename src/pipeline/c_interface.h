#pragma once

#include "lower/program.h"

namespace hasten {

/// For a program that is a C library. docs/c-libraries.md gives both formats.
CInterface describeForC(const Program& program, const std::string& triple);

} // namespace hasten
