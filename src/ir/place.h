#pragma once

#include "ir/ir.h"

namespace hasten::ir {

/// A declaration of a module, or a block or instruction of one of its functions.
struct Place {
  enum class Kind : uint8_t { Constant, Extern, Site, Entry, Export, Function };
  Kind kind = Kind::Function;
  size_t index = 0;
  BlockId block;
  /// Its position in the block.
  std::optional<size_t> inst;
  auto operator<=>(const Place&) const = default;
};

} // namespace hasten::ir
