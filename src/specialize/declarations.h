// The modules that a standalone program imports only for its annotations, decorators and the heads of its
// classes.
#pragma once

#include "runtime/vocabulary.h"

#include <algorithm>

namespace hasten::specialize {

inline bool isPostModule(std::string_view name) {
  return std::ranges::count(vocabulary::kPostModules, name, &vocabulary::PostModule::name) != 0;
}

/// Importing it has no effect.
inline bool isDeclarative(std::string_view module) {
  constexpr std::string_view kNames[] = {"__future__",  "abc",  "collections.abc",
                                         "dataclasses", "enum", "typing"};
  return std::ranges::count(kNames, module) != 0 || isPostModule(module);
}

/// For a dotted name that the compiler does not know: true if a token can stand for it.
inline bool isOnlyDeclared(std::string_view member) {
  const std::string_view module = member.substr(0, member.rfind('.'));
  return vocabulary::owns(module) || isPostModule(module) || module == "enum";
}

} // namespace hasten::specialize
