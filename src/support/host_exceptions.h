#pragma once

#include <algorithm>
#include <string_view>

namespace hasten {

/// True for the likes of "builtins.KeyError", if a standalone program may call it and derive from it.
inline bool isPlainException(std::string_view name) {
  constexpr std::string_view kNames[] = {
      "BaseException",
      "EnvironmentError",
      "IOError",
#define EXCEPTION(Name, Base) #Name,
#define PARSING_EXCEPTION(Name, Base)
#include "runtime/libc/exceptions.def"
  };
  constexpr std::string_view kModule = "builtins.";
  return name.starts_with(kModule) && std::ranges::count(kNames, name.substr(kModule.size())) != 0;
}

} // namespace hasten
