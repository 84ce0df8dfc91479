// The parts of native dicts and sets that do not depend on the types of their keys. prelude/dict_table.py and
// prelude/set_table.py describe the layouts, and have the same constants.
#pragma once

#include "runtime/runtime.h"

namespace hasten::runtime::tables {

constexpr int64_t kSetEmpty = 0;
constexpr int64_t kSetDummy = 1;
constexpr int64_t kSetPassed = 1;
constexpr int64_t kSetDisguise = 0x5851f42d4c957f2c;

/// The first word of a slot: one of the two marks, or the code of its key.
inline int64_t& codeAt(const HastenList* table, int64_t slot) {
  return *reinterpret_cast<int64_t*>(table->data + slot * table->layout->stride);
}

inline bool holdsKey(int64_t code) { return code != kSetEmpty && code != kSetDummy; }

inline int64_t looseStep(int64_t code) {
  const auto product = static_cast<__uint128_t>(static_cast<uint64_t>(code)) * 0x9e3779b97f4a7c15;
  return static_cast<int64_t>(static_cast<uint64_t>(product ^ (product >> 64)) >> 24 | 1);
}

/// The first slot that `accepts`, in the order in which CPython's sets try them.
template <typename Test>
int64_t probeSet(uint64_t hash, uint64_t mask, Test accepts) {
  constexpr uint64_t kNeighbours = 9;
  for (uint64_t start = hash & mask;; start = (start * 5 + 1 + (hash >>= 5)) & mask) {
    const uint64_t last = start + kNeighbours <= mask ? start + kNeighbours : start;
    for (uint64_t slot = start; slot <= last; ++slot)
      if (accepts(slot)) return static_cast<int64_t>(slot);
  }
}

} // namespace hasten::runtime::tables
