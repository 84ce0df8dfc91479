// The allocator of native values. Small blocks come from a free list for each size and carry no header, so
// the caller says how big a block was. See per_thread.h for what keeps other threads out.
#pragma once

#include "runtime/core/bare_metal.h"
#include "runtime/core/host.h"
#include "runtime/core/sanitizer.h"

namespace hasten::runtime::pool {

constexpr size_t kGranule = 16;
/// Whether each value is a block of the host's.
constexpr bool kIsBypassed = kSanitized || kBare;
constexpr size_t kLargestPooled = kIsBypassed ? 0 : 512;

struct FreeBlock {
  FreeBlock* next;
};
extern HASTEN_PER_THREAD FreeBlock* freeLists[kLargestPooled / kGranule + 1];

struct Holdings {
  struct Chunk* chunks;
  size_t chunkCount, chunkCapacity;
  /// The rest of the newest chunk. All sizes share it, so a list's header and elements are born side by side.
  char* cursor;
  size_t left;
  size_t largeBytes;
};

/// All the pool's memory, while it belongs to no thread.
struct Reserve {
  FreeBlock* freeLists[kLargestPooled / kGranule + 1];
  Holdings held;
};
void exchange(Reserve& reserve);

/// The size that a request really gets.
constexpr size_t roundUp(size_t size) { return (size + kGranule - 1) / kGranule * kGranule; }

void* allocateFresh(size_t size);
void* allocateLarge(size_t size);
void deallocateLarge(void* block, size_t size);

/// `size` is not 0. Null when memory runs out, with nothing raised.
inline void* allocate(size_t size) {
  if (kIsBypassed || size > kLargestPooled) return allocateLarge(size);
  FreeBlock*& head = freeLists[roundUp(size) / kGranule];
  FreeBlock* block = head;
  if (!block) return allocateFresh(roundUp(size));
  head = block->next;
  return block;
}

/// Does nothing when `size` is 0.
inline void deallocate(void* block, size_t size) {
  if (size > kLargestPooled) return deallocateLarge(block, size);
  if (size == 0) return;
  FreeBlock*& head = freeLists[roundUp(size) / kGranule];
  static_cast<FreeBlock*>(block)->next = head;
  head = static_cast<FreeBlock*>(block);
}

/// Moves a block to a bigger one. On failure the old one stays.
void* enlarge(void* block, size_t oldSize, size_t newSize);

int64_t bytesInChunks();
/// The size of the blocks in use. It walks the free lists, so that allocating has nothing to count.
int64_t liveBytes();
/// Gives the host each chunk that has no block in use. It needs no memory.
void releaseFreeChunks();

} // namespace hasten::runtime::pool
