#pragma once

#include <algorithm>
#include <string_view>

namespace hasten {

/// True for the likes of "builtins.KeyError", if a standalone program may call it and derive from it.
inline bool isPlainException(std::string_view name) {
  constexpr std::string_view kNames[] = {
      "builtins.BaseException",
#define EXCEPTION(Name, Base) "builtins." #Name,
#define PARSING_EXCEPTION(Name, Base)
#include "runtime/libc/exceptions.def"
  };
  return std::ranges::count(kNames, name) != 0;
}

} // namespace hasten
