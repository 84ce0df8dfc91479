#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hasten::ir {

enum class Op : uint8_t {
#define OP(Name, ...) Name,
#include "ir/ops.def"
#undef OP
};

enum class Operator : uint8_t {
#define OPERATOR(Name, ...) Name,
#include "runtime/operators.def"
#undef OPERATOR
};

inline bool isComparison(Operator which) { return which <= Operator::GreaterEqual; }

enum Trait : uint16_t {
  Pure = 0,
  Terminator = 1 << 0,
  /// May have an edge, which it takes on failure.
  Fails = 1 << 1,
  /// May run Python code, so it may read or change any object. Python cannot reach native memory.
  Opaque = 1 << 2,
  /// Must run exactly once, even if its results are unused.
  Effect = 1 << 3,
  Reads = 1 << 4,
  Writes = 1 << 5,
  /// Relies on the tests before it, so it may not move above them.
  Guarded = 1 << 6,
  /// The result is a reference that something else keeps alive.
  Borrowed = 1 << 7,
  ConsumesLast = 1 << 8,
  ConsumesAll = 1 << 9,
  /// Exists only before specialization.
  Lowered = 1 << 10,
  /// Is one call of the runtime function named after it.
  Runtime = 1 << 11,
};

/// One row of ops.def, which explains the letters.
struct OpInfo {
  std::string_view text;
  std::string_view operands;
  std::string_view results;
  std::string_view immediates;
  unsigned traits;
};

const OpInfo& info(Op op);
/// True if the op has any of these traits.
inline bool has(Op op, unsigned traits) { return (info(op).traits & traits) != 0; }
std::optional<Op> opNamed(std::string_view text);

/// As in "add", for `__add__`.
std::string_view nameOf(Operator op);
std::string_view symbolOf(Operator op);
std::optional<Operator> operatorNamed(std::string_view text);

} // namespace hasten::ir
