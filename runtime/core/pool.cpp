#include "runtime/core/pool.h"

#include <utility>

namespace hasten::runtime::pool {
namespace {

constexpr size_t kChunkSize = 64 * 1024;

// All sizes share one chunk, so that a list's header and its elements are born side by side.
HASTEN_PER_THREAD char* chunkCursor;
HASTEN_PER_THREAD size_t chunkLeft;

} // namespace

HASTEN_PER_THREAD FreeBlock* freeLists[kLargestPooled / kGranule + 1];

void exchange(Reserve& reserve) {
  std::swap(freeLists, reserve.freeLists);
  std::swap(chunkCursor, reserve.chunkCursor);
  std::swap(chunkLeft, reserve.chunkLeft);
}

void* allocateFresh(size_t size) {
  if (chunkLeft < size) {
    void* chunk = host::reallocate(nullptr, kChunkSize);
    if (!chunk) return nullptr;
    deallocate(chunkCursor, chunkLeft);
    chunkCursor = static_cast<char*>(chunk);
    chunkLeft = kChunkSize;
  }
  void* block = chunkCursor;
  chunkCursor += size;
  chunkLeft -= size;
  return block;
}

void* enlarge(void* block, size_t oldSize, size_t newSize) {
  if (oldSize > kLargestPooled) return host::reallocate(block, newSize);
  void* moved = allocate(newSize);
  if (moved && oldSize != 0) {
    __builtin_memcpy(moved, block, oldSize);
    deallocate(block, oldSize);
  }
  return moved;
}

} // namespace hasten::runtime::pool
