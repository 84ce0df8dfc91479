// One pass over columns of equal length, a block at a time, so that what lies between its inputs and its
// outputs stays in the first-level cache. It knows nothing of any library, of nulls, or of Python.
#pragma once

#include "columns/kernels.h"

#include <vector>

namespace hasten::columns {

/// Thrown for anything that has to be left to the library.
struct Miss {};

/// Where a column's elements are. They are read in place.
struct Source {
  struct Piece {
    /// Null for Bits that are all set.
    const void* data;
    /// In elements.
    int64_t offset;
    int64_t length;
  };
  Type type;
  std::vector<Piece> pieces;
  /// In bytes. It means nothing for Bits.
  int64_t stride;
};

/// A value for each row. The default is no lane at all.
struct Lane {
  int index = -1;
  Type type = Type::Bits;
  explicit operator bool() const { return index >= 0; }
};

class Pass {
public:
  Lane load(Source source);
  /// The type has to be able to hold it.
  Lane integer(Type type, int64_t value);
  Lane real(Type type, double value);
  Lane convert(Lane lane, Type to);
  /// The operands have one type, except that Bits and Bools mix.
  Lane apply(Operation operation, Lane a, Lane b = {});
  Lane select(Lane condition, Lane ifTrue, Lane ifFalse);
  /// The pass fails if this is true in any row.
  void forbid(Lane condition);
  void store(Lane lane, void* destination);

  /// How many of its loops do more than combine Bits.
  size_t weight() const;
  /// False if it has met something forbidden. It calls nothing of Python's.
  bool run(int64_t length);

private:
  enum class Role : uint8_t { Load, Constant, Compute, Forbid, Store };
  struct Step {
    Role role;
    Type type;
    int operands[3] = {-1, -1, -1};
    Kernel kernel = nullptr;
    Source source;
    /// A Constant's bytes.
    int64_t bits = 0;
    /// Where a Store's rows go, or those of the step that computes them.
    char* destination = nullptr;
    /// The piece that a Load has come to, and the row at which that starts.
    size_t piece = 0;
    int64_t pieceStart = 0;
    /// Which block of scratch memory it has.
    int slot = -1;
  };

  Lane add(Step step);
  /// The steps that matter, in order.
  std::vector<int> liveSteps() const;
  /// Gives how many there are.
  int assignSlots(const std::vector<int>& live);
  static const void* fetch(Step& step, int64_t start, int64_t count, char* room);

  std::vector<Step> steps_;
};

} // namespace hasten::columns
