#pragma once

#include "ir/ir.h"

namespace hasten::ir {

/// Its type, given `<stdint.h>` and `<stdbool.h>`.
inline std::string spellingInC(const CValue& value) {
  constexpr const char* kNames[] = {"bool",     "int8_t",  "uint8_t",  "int16_t", "uint16_t", "int32_t",
                                    "uint32_t", "int64_t", "uint64_t", "float",   "double"};
  return value.pointerType.empty() ? kNames[static_cast<size_t>(value.element)] : value.pointerType;
}

} // namespace hasten::ir
