// The modules that a standalone program imports only for its annotations, decorators and the heads of its
// classes.
#pragma once

#include "lower/program.h"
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

/// True for a package of the project that has no `__init__`, and so nothing but its submodules.
inline bool isNamespacePackage(const Program& program, const std::string& name) {
  const auto has = [&](auto test) {
    return std::ranges::any_of(program.modules,
                               [&](auto& module) { return !module.isPrelude && test(module.name); });
  };
  return !isPostModule(name) && !has([&](auto& other) { return other == name; }) &&
         has([&](auto& other) { return other.starts_with(name + "."); });
}

} // namespace hasten::specialize
