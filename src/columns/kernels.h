// The loops over one block of elements. Each is a single operation, so nothing is contracted or reordered.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hasten::columns {

/// A Bool is a byte that is 0 or 1. Bits are packed eight to a byte, the first lowest.
enum class Type : uint8_t { Bits, Bool, Int32, Int64, Float32, Float64 };

constexpr bool isTruth(Type type) { return type <= Type::Bool; }
constexpr bool isFloat(Type type) { return type >= Type::Float32; }
constexpr bool isInteger(Type type) { return !isTruth(type) && !isFloat(type); }
constexpr size_t bytesOf(Type type, size_t count) {
  if (isTruth(type)) return type == Type::Bits ? (count + 7) / 8 : count;
  return count * (type == Type::Int32 || type == Type::Float32 ? 4 : 8);
}

enum class Operation : uint8_t {
  // These give their operands' type. Ints wrap, and one that would trap gives 0.
  Add,
  Subtract,
  Multiply,
  Divide,    ///< Ints round toward zero.
  Remainder, ///< With the sign of the divisor.
  Negate,
  Absolute,
  SquareRoot,
  // These give Bools.
  Less,
  LessEqual,
  Equal,
  NotEqual,
  AddOverflows,
  SubtractOverflows,
  MultiplyOverflows,
  // These are for Bits and Bools.
  And,
  Or,
  Xor,
  Not,
  /// (Bools, if true, if false)
  Select,
};

constexpr bool givesBools(Operation operation) {
  return operation >= Operation::Less && operation <= Operation::MultiplyOverflows;
}

/// `out` overlaps no operand.
using Kernel = void (*)(void* out, const void* a, const void* b, const void* c, size_t count);

/// Null if the type has no such operation.
Kernel kernelFor(Operation operation, Type type);
/// From Bool to Bool it makes 1 of any other byte than 0. Null from a float to an int.
Kernel conversion(Type from, Type to);

} // namespace hasten::columns
