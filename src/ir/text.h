// The IR's text form. What `print` writes, `parse` reads back unchanged.
#pragma once

#include "ir/place.h"
#include "ir/tokens.h"

#include <functional>
#include <variant>

namespace hasten::ir {

/// Raised whenever old text would be read differently.
constexpr int kTextVersion = 1;

/// The names of values make no difference to the code.
enum class Names : uint8_t { Omit, Keep };

std::string print(const Module& module, Names names = Names::Omit);
std::string print(const Module& module, const Function& function, Names names = Names::Omit);

/// For a text that has lines of its own among the module's declarations.
struct Surroundings {
  /// Is asked first about each declaration. It takes the tokens of one that it knows, or else gives false.
  std::function<bool(Tokens&)> readLine;
  /// The parser fills this in.
  std::map<Place, int> lines;
};

/// Checks the syntax; `verify` checks the rest.
std::variant<Module, ParseError> parse(std::string_view text, Surroundings* surroundings = nullptr);

} // namespace hasten::ir
