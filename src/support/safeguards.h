#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hasten {

/// What becomes of the checks for overflow.
enum class Safeguards : uint8_t {
  Hoisted, ///< They may move in front of a loop, as may those of bounds.
  Inline,  ///< They stay where they are.
  Off,     ///< The user's arithmetic wraps at 64 bits.
};

/// The checks that `--sanitize` adds.
struct Sanitizers {
  bool bounds = false, overflow = false, pointer = false, alignment = false;
  bool any() const { return bounds || overflow || pointer || alignment; }
};

inline std::optional<Safeguards> safeguardsNamed(std::string_view name) {
  if (name == "hoisted") return Safeguards::Hoisted;
  if (name == "inline") return Safeguards::Inline;
  return name == "off" ? std::optional(Safeguards::Off) : std::nullopt;
}

} // namespace hasten
