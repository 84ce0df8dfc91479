// Data as C source. Whatever it holds, it stays data.
#pragma once

#include "backend/c/writer/expression.h"

#include <llvm/ADT/ArrayRef.h>

namespace hasten::backend::c {

std::string stringLiteral(std::string_view bytes);
/// Adjacent literals, each on an indented line of its own if there are several. It starts with white space.
std::string longStringLiteral(std::string_view bytes);
/// One line.
std::string comment(std::string_view text);
/// Exact, down to the bits of a NaN.
Expr floatLiteral(double value);
/// With commas between, or `whenEmpty`.
std::string listed(llvm::ArrayRef<std::string> items, std::string_view whenEmpty = "");

} // namespace hasten::backend::c
