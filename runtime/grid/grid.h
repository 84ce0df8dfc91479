// What the host sees of a compiled GPU kernel: its status word, and the library that runs its grid on the
// CPU.
#pragma once

#include <cstdint>

namespace hasten::grid {

constexpr int kSiteBits = 20;
constexpr uint64_t kLastThread = (uint64_t{1} << (63 - kSiteBits)) - 1;

/// The status word is 0 until a thread fails, and then the greatest of these, which names the first thread
/// that did. `thread` counts through the grid, block by block, with x fastest in both.
constexpr uint64_t statusWord(uint64_t thread, uint64_t site) {
  return ~((thread < kLastThread ? thread : kLastThread) << kSiteBits | site);
}

// Only the CPU gives these two, in place of an index into the kernel's sites.
/// RuntimeError: the threads of a block wait at different barriers.
constexpr uint64_t kDivergedSite = (1 << kSiteBits) - 1;
/// MemoryError: there is no room for a block's shared and local memory.
constexpr uint64_t kNoMemorySite = kDivergedSite - 1;

} // namespace hasten::grid

/// The one symbol of the library. It runs the blocks from `first` up to `end`, in order, and stops at the
/// first failure. `words` are the kernel's parameters, without the status word, which is the result. `sizes`
/// are the grid's x, y and z and then the block's, none of them 0. It needs no GIL, and several threads may
/// call it at once.
extern "C" uint64_t hasten_grid_run(const uint64_t* words, const uint32_t* sizes, uint64_t first,
                                    uint64_t end);
