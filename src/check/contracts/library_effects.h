// What the standard library, NumPy and the vocabulary do, as far as `pure` and the ownership markers care.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hasten::check::contracts {

struct LibraryEffect {
  enum class Kind : uint8_t {
    Unknown,
    None,
    /// It changes its receiver, or a function's first argument.
    Changes,
    ChangesSecond,
    /// As Changes, and puts its last argument there.
    Inserts,
    /// As Changes, and puts the items of its last argument there.
    Extends,
    /// It acts on, or depends on, something outside the program's values.
    Outside,
  };
  Kind kind = Kind::Unknown;
  /// For Outside, as in "writes output".
  std::string_view action = {};
};

/// Replaces the functions that plugins call pure: names, which may end in `.*` or start with `!`.
void declarePure(std::vector<std::string> patterns);

/// For a dotted name such as "os.path.join", or a class that is called.
LibraryEffect effectOfFunction(std::string_view name);
/// `owner` is the dotted name of a class, or empty if the receiver's type is not known.
LibraryEffect effectOfMethod(std::string_view owner, std::string_view method);

} // namespace hasten::check::contracts
