// The names that the vocabulary goes by. The compiler, the driver and the loader all read this one table.
#pragma once

#include <string>
#include <string_view>

namespace hasten::vocabulary {

/// Each names a module and a table under `[tool]`. The first is Hasten's own, and the rest are aliases.
constexpr std::string_view kModules[] = {"hasten", "ppy"};

/// `VERSION` in python/hasten/vocabulary.
constexpr int kVersion = 2;

/// The length of the module's name in a dotted name, if that is one of kModules. Otherwise 0.
constexpr size_t moduleLength(std::string_view name) {
  for (const std::string_view module : kModules)
    if (name.starts_with(module) && (name.size() == module.size() || name[module.size()] == '.'))
      return module.size();
  return 0;
}

/// True for one of kModules, and for a dotted name under one.
constexpr bool owns(std::string_view name) { return moduleLength(name) != 0; }
constexpr bool isModule(std::string_view name) { return owns(name) && moduleLength(name) == name.size(); }

/// "hasten.Vec" for "ppy.Vec". A name that it does not own stays as it is.
inline std::string canonical(const std::string& name) {
  return owns(name) ? std::string(kModules[0]) + name.substr(moduleLength(name)) : name;
}

} // namespace hasten::vocabulary
