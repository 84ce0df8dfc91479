// The payload of a program that runs without CPython. It has a record for each constant of the IR, in order,
// and then one for each site that raises. A record is a Record and then `size` bytes.
#pragma once

#include <cstdint>

namespace hasten::image {

enum class Tag : uint32_t {
  Unused,
  None,
  Bool,  ///< Any byte for True.
  Int,   ///< What `hex` gives.
  Float, ///< Its eight bytes.
  Str,   ///< UTF-8, with surrogates passed through.
  Bytes,
  Tuple,   ///< The uint32_t numbers of earlier constants.
  Builtin, ///< Its name within `builtins`, if it has one there.
  Site,    ///< A Site.
  Place,   ///< A Place. Only a device's program has these: one for each site, in order, after all else.
};

struct Record {
  Tag tag;
  uint32_t size;
};

/// The last two are the numbers of constants: the name of a builtin exception, and its message, which may be
/// empty.
struct Site {
  uint32_t number, error, message;
};

/// The first two are the numbers of Str constants. The column counts from 1.
struct Place {
  uint32_t file, function, line, column;
};

} // namespace hasten::image
