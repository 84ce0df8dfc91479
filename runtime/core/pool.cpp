#include "runtime/core/pool.h"

#include "runtime/core/shortage.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#if HASTEN_SANITIZE
#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#endif

namespace hasten::runtime::pool {

struct Chunk {
  char* start;
  /// Counted only by releaseFreeChunks.
  size_t freeBytes;
};

namespace {

constexpr size_t kChunkSize = 64 * 1024;

HASTEN_PER_THREAD Holdings held;

bool addChunk() {
  if (held.chunkCount == held.chunkCapacity) {
    const size_t capacity = 2 * held.chunkCapacity + 16;
    void* chunks = host::reallocate(held.chunks, capacity * sizeof(Chunk));
    if (!chunks) return shortage::note(), false;
    held.chunks = static_cast<Chunk*>(chunks);
    held.chunkCapacity = capacity;
  }
  auto* start = static_cast<char*>(shortage::reallocate(nullptr, kChunkSize));
  if (!start) return false;
  deallocate(held.cursor, held.left);
  held.chunks[held.chunkCount++].start = start;
  held.cursor = start;
  held.left = kChunkSize;
  return true;
}

/// The chunks are in order of address.
Chunk& chunkOf(const void* block) {
  return std::ranges::upper_bound(held.chunks, held.chunks + held.chunkCount, static_cast<const char*>(block),
                                  {}, &Chunk::start)[-1];
}

/// With the wrong size, an ordinary build would put the block on the wrong free list.
void checkSize([[maybe_unused]] void* block, [[maybe_unused]] size_t size) {
#if HASTEN_SANITIZE
  if (__sanitizer_get_ownership(block) && __sanitizer_get_allocated_size(block) != size)
    __asan_report_error(__builtin_return_address(0), __builtin_frame_address(0), &size, block, 1, size);
#endif
}

} // namespace

HASTEN_PER_THREAD FreeBlock* freeLists[kLargestPooled / kGranule + 1];

void exchange(Reserve& reserve) {
  std::swap(freeLists, reserve.freeLists);
  std::swap(held, reserve.held);
}

void* allocateFresh(size_t size) {
  if (held.left < size && !addChunk()) return nullptr;
  held.left -= size;
  return std::exchange(held.cursor, held.cursor + size);
}

void* allocateLarge(size_t size) {
  void* block = shortage::reallocate(nullptr, size);
  if (block) held.largeBytes += size;
  return block;
}

void deallocateLarge(void* block, size_t size) {
  checkSize(block, size);
  held.largeBytes -= size;
  host::deallocate(block);
}

void* enlarge(void* block, size_t oldSize, size_t newSize) {
  if (oldSize > kLargestPooled) {
    checkSize(block, oldSize);
    void* moved = shortage::reallocate(block, newSize);
    if (moved) held.largeBytes += newSize - oldSize;
    return moved;
  }
  void* moved = allocate(newSize);
  if (moved && oldSize != 0) {
    __builtin_memcpy(moved, block, oldSize);
    deallocate(block, oldSize);
  }
  return moved;
}

int64_t bytesInChunks() { return static_cast<int64_t>(held.chunkCount * kChunkSize); }

int64_t liveBytes() {
  size_t live = held.largeBytes + held.chunkCount * kChunkSize - held.left;
  for (size_t granules = 1; granules < std::size(freeLists); ++granules)
    for (const FreeBlock* block = freeLists[granules]; block; block = block->next)
      live -= granules * kGranule;
  return static_cast<int64_t>(live);
}

void releaseFreeChunks() {
  const std::span chunks(held.chunks, held.chunkCount);
  std::ranges::sort(chunks, {}, &Chunk::start);
  for (Chunk& chunk : chunks) chunk.freeBytes = 0;
  for (size_t granules = 1; granules < std::size(freeLists); ++granules)
    for (const FreeBlock* block = freeLists[granules]; block; block = block->next)
      chunkOf(block).freeBytes += granules * kGranule;
  if (held.left != 0 && (chunkOf(held.cursor).freeBytes += held.left) == kChunkSize) held.left = 0;

  for (FreeBlock*& head : freeLists)
    for (FreeBlock** link = &head; *link;)
      if (chunkOf(*link).freeBytes == kChunkSize)
        *link = (*link)->next;
      else
        link = &(*link)->next;
  held.chunkCount = 0;
  for (const Chunk chunk : chunks)
    if (chunk.freeBytes == kChunkSize)
      host::deallocate(chunk.start);
    else
      held.chunks[held.chunkCount++] = chunk;
}

} // namespace hasten::runtime::pool
