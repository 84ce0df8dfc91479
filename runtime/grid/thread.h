// The contract between the scheduler and the code that is generated for a GPU kernel on the CPU.
#pragma once

#include <cstdint>

namespace hasten::grid {

/// Why a thread has given way.
enum class Pause : uint32_t {
  Ended,
  ForBlock,
  ForWarp,
  ForShuffle,
  ToYield, ///< It may be spinning on what another has yet to write.
};

/// The first of the three axes of each, in Thread::place.
enum Place : uint8_t { kThreadId = 0, kBlockId = 3, kBlockDim = 6, kGridDim = 9 };

constexpr int kAlignment = 16;

struct alignas(kAlignment) Thread {
  uint32_t place[12];
  uint32_t lane;
  uint32_t atomicsDone;
  char* shared;
  /// The site of its failure, plus 1.
  uint64_t failure;
  /// What it offers in a shuffle, from which lane it wants, and what it gets.
  uint64_t offered, source, received;
};

/// Each size is a multiple of kAlignment.
struct Needs {
  uint64_t sharedBytes;
  /// What a thread keeps while it has given way. Both are 0 if it never does.
  uint64_t savedBytes, localBytes;
  uint64_t warpSize;
};

} // namespace hasten::grid

// Generated code defines these.
extern "C" const hasten::grid::Needs hasten_grid_needs;
/// Runs a thread until it gives way. It starts afresh if the first word of `saved` is 0.
extern "C" hasten::grid::Pause hasten_grid_resume(hasten::grid::Thread* thread, const uint64_t* words,
                                                  char* saved, char* locals);
