#pragma once

#include "ir/range.h"
#include "support/id.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hasten::ir {

using ConstantId = Id<struct ConstantTag>;

/// A Python object that exists for the whole run.
struct Constant {
  enum class Kind : uint8_t {
    None,
    Ellipsis,
    NotImplemented,
    Bool,      ///< `number` is 0 or 1.
    Int,       ///< `text` is what hex() gives.
    Float,     ///< `number` holds the bits.
    Complex,   ///< `items` are the real and imaginary parts.
    Str,       ///< `text` is UTF-8, with surrogates passed through.
    Bytes,     ///< `text` holds the bytes.
    Tuple,     ///< `items`
    FrozenSet, ///< `items`, in source order.
    Code,      ///< The code object of source function `number`.
    Globals,   ///< The dict of source module `number`.
    Builtin,   ///< A standard module or its genuine member, by name in `text`: "math", "builtins.len".
  };
  Kind kind = Kind::None;
  int64_t number = 0;
  std::string text;
  std::vector<ConstantId> items;
  auto operator<=>(const Constant&) const = default;
};

/// Holds each distinct constant once. The items of a constant come before it.
class ConstantPool {
public:
  ConstantId intern(const Constant& constant) {
    auto [found, added] = ids_.try_emplace(constant, constants_.size());
    if (added) constants_.add(constant);
    return found->second;
  }
  ConstantId none() { return intern({}); }
  ConstantId string(std::string_view text) { return intern({Constant::Kind::Str, 0, std::string(text)}); }
  ConstantId integer(Wide value) {
    std::string digits;
    for (Wide rest = value; rest != 0 || digits.empty(); rest /= 16)
      digits.insert(digits.begin(),
                    "0123456789abcdef"[static_cast<int>(value < 0 ? -(rest % 16) : rest % 16)]);
    return intern({Constant::Kind::Int, 0, (value < 0 ? "-0x" : "0x") + digits});
  }
  ConstantId builtin(std::string_view name) {
    return intern({Constant::Kind::Builtin, 0, std::string(name)});
  }

  /// Interning invalidates the reference.
  const Constant& operator[](ConstantId id) const { return constants_[id]; }
  IdRange<ConstantId> ids() const { return constants_.ids(); }
  size_t size() const { return constants_.size(); }

private:
  Table<ConstantId, Constant> constants_;
  std::map<Constant, ConstantId> ids_;
};

} // namespace hasten::ir
