// Text IR for the tests of src/ir and src/optimize.
#pragma once

#include "ir/text.h"

#include <stdexcept>

namespace hasten::ir::test {

/// The text leaves out the version line.
inline Module parsed(std::string_view text) {
  auto result = parse("hasten_ir " + std::to_string(kTextVersion) + "\n" + std::string(text));
  if (const auto* error = std::get_if<ParseError>(&result))
    throw std::invalid_argument("line " + std::to_string(error->line) + ": " + error->message);
  return std::get<Module>(std::move(result));
}

} // namespace hasten::ir::test
