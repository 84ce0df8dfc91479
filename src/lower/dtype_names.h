#pragma once

#include "runtime/dtypes.h"

#include <string>

namespace hasten::numpy {

/// What the name of a type means in an annotation, as in "float", "f32", "UInt8" and "Int16Array". Null if
/// none.
inline const Dtype* dtypeAnnotated(std::string_view word) {
  std::string name;
  for (const char letter : word)
    name += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  if (name.ends_with("array")) name.resize(name.size() - 5);
  if (name.ends_with('_')) name.pop_back();
  if (name == "int" || name == "float" || name == "complex") name += name == "complex" ? "128" : "64";
  for (const Dtype& dtype : kDtypes)
    if (name == dtype.name || name == dtype.kind + std::to_string(8 * dtype.size)) return &dtype;
  return nullptr;
}

} // namespace hasten::numpy
