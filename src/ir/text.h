// The IR's text form. What `print` writes, `parse` reads back unchanged.
#pragma once

#include "ir/ir.h"

#include <variant>

namespace hasten::ir {

/// Raised whenever old text would be read differently.
constexpr int kTextVersion = 1;

std::string print(const Module& module);
std::string print(const Module& module, const Function& function);

struct ParseError {
  int line;
  std::string message;
};

/// Checks the syntax; `verify` checks the rest.
std::variant<Module, ParseError> parse(std::string_view text);

} // namespace hasten::ir
