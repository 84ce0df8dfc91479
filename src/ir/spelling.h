// The words of the text form, shared by the printer and the parser. Each list is in its enum's order.
#pragma once

#include <array>
#include <string_view>

namespace hasten::ir::spelling {

using namespace std::string_view_literals;

constexpr std::array kReps = {"bool"sv,   "int"sv, "i64"sv,    "i128"sv,
                              "tagged"sv, "f64"sv, "object"sv, "native"sv};
constexpr std::array kStorages = {"bool"sv,   "u8"sv,  "i32"sv,    "i64"sv,   "u64"sv,
                                  "tagged"sv, "f64"sv, "object"sv, "native"sv};
constexpr std::array kElements = {"bool"sv, "i8"sv,  "u8"sv,  "i16"sv, "u16"sv, "i32"sv,
                                  "u32"sv,  "i64"sv, "u64"sv, "f32"sv, "f64"sv};
constexpr std::array kConstantKinds = {
    "none"sv, "ellipsis"sv, "not_implemented"sv, "bool"sv,      "int"sv,  "float"sv,   "complex"sv,
    "str"sv,  "bytes"sv,    "tuple"sv,           "frozenset"sv, "code"sv, "globals"sv, "builtin"sv};
constexpr std::array kLocalKinds = {"variable"sv, "cell"sv, "free"sv, "temporary"sv, "iterator"sv};
constexpr std::array kShapes = {"list"sv, "struct"sv, "table"sv, "cyclic"sv, "cyclic_list"sv};
constexpr std::array kEffects = {"pure"sv, "opaque"sv, "native"sv, "warns"sv};
constexpr std::array kOptLevels = {"0"sv, "1"sv, "2"sv, "3"sv};

/// The letter before an id of the kind that ops.def calls `immediate`; 0 when it is not an id.
constexpr char idPrefix(char immediate) {
  constexpr std::string_view kinds = "CLXUYS";
  const size_t position = kinds.find(immediate);
  return position == std::string_view::npos ? '\0' : "clxfys"[position];
}

} // namespace hasten::ir::spelling
