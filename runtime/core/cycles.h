// Structs and lists that can be part of a cycle: where they live, and the collector that finds the dead ones.
#pragma once

#include "runtime/core/list.h"
#include "runtime/core/pool.h"

namespace hasten::runtime::cycles {

constexpr size_t kLargestStruct = 1024;
// About as many structs as CPython allows between collections, since each may hold a long string.
constexpr int64_t kLeastStructBytes = kBare ? 32 << 10 : 128 << 10;
constexpr int64_t kLeastListBytes = kBare ? 128 << 10 : 4 << 20;

/// A free block has no layout, and its count holds the next one.
extern HASTEN_PER_THREAD HastenStruct* freeBlocks[kLargestStruct / pool::kGranule + 1];

/// Bytes in the arenas' blocks, and in the elements of all lists. A collection starts when either has
/// doubled.
extern HASTEN_PER_THREAD int64_t structBytes, listBytes;
extern HASTEN_PER_THREAD int64_t structThreshold, listThreshold;

/// All the collector's memory, while it belongs to no thread.
struct Reserve {
  HastenStruct* freeBlocks[kLargestStruct / pool::kGranule + 1];
  struct Arena* arenas;
  int64_t arenaBytes, structBytes, listBytes;
  int64_t structThreshold = kLeastStructBytes, listThreshold = kLeastListBytes;
};
void exchange(Reserve& reserve);

inline bool isCollectionDue() { return structBytes > structThreshold || listBytes > listThreshold; }

inline void makeCollectionDue() { structThreshold = -1; }

int64_t bytesInArenas();
/// Gives the host each arena that has no block in use.
void releaseEmptyArenas();

/// Collects if that is due, and leaves a free block of this size. False when memory runs out.
[[gnu::cold]] bool makeRoom(size_t blockSize);

inline size_t blockSizeOf(const HastenLayout& layout) {
  return pool::roundUp(isList(layout) ? sizeof(HastenList) : sizeOfStruct(layout));
}

inline void push(HastenStruct* block, size_t size) {
  HastenStruct*& head = freeBlocks[size / pool::kGranule];
  *block = {reinterpret_cast<intptr_t>(head), nullptr};
  head = block;
}

/// A block for a struct or list of this layout, not zeroed. Null when memory runs out. It may collect first.
inline HastenStruct* allocate(const HastenLayout& layout) {
  const size_t size = blockSizeOf(layout);
  HastenStruct*& head = freeBlocks[size / pool::kGranule];
  if ((!head || isCollectionDue()) && !makeRoom(size)) return nullptr;
  structBytes += size;
  HastenStruct* block = head;
  head = reinterpret_cast<HastenStruct*>(block->references);
  return block;
}

/// Where the pool is bypassed an arena has one block, and dies with it.
void releaseArenaOf(HastenStruct* object);

inline void deallocate(HastenStruct* object) {
  const size_t size = blockSizeOf(*object->layout);
  structBytes -= size;
  pool::kIsBypassed ? releaseArenaOf(object) : push(object, size);
}

} // namespace hasten::runtime::cycles
