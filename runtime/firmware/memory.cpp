#include "runtime/firmware/memory.h"

#include "runtime/firmware/exports.h"
#include "runtime/firmware/link.h"

namespace hasten::firmware {
namespace {

/// Blocks lie end to end. A free one is merged with its neighbours, and listed by the width of its size.
struct alignas(16) Block {
  /// Both count the header. The lowest bit of the second says that this block is free.
  size_t previousSize, sizeAndMark;

  size_t size() const { return sizeAndMark & ~size_t{1}; }
  bool isFree() const { return sizeAndMark & 1; }
  Block* at(ptrdiff_t offset) { return reinterpret_cast<Block*>(reinterpret_cast<char*>(this) + offset); }
  Block* following() { return at(size()); }
  void resize(size_t size) {
    sizeAndMark = size;
    following()->previousSize = size;
  }
};

struct FreeBlock : Block {
  FreeBlock *next, **link;
};

constexpr size_t kSizeBits = 8 * sizeof(size_t);

char* heapStart;
size_t heapSize;
FreeBlock* freeBlocks[kSizeBits];

size_t listFor(size_t size) { return kSizeBits - 1 - __builtin_clzl(size); }

void unlist(Block* block) {
  auto* listed = static_cast<FreeBlock*>(block);
  *listed->link = listed->next;
  if (listed->next) listed->next->link = listed->link;
  block->sizeAndMark = block->size();
}

void absorbFollowing(Block* block) {
  if (!block->following()->isFree()) return;
  unlist(block->following());
  block->resize(block->size() + block->following()->size());
}

void releaseBlock(Block* block) {
  absorbFollowing(block);
  if (Block* previous = block->at(-block->previousSize); previous->isFree()) {
    unlist(previous);
    previous->resize(previous->size() + block->size());
    block = previous;
  }
  auto* listed = static_cast<FreeBlock*>(block);
  listed->link = &freeBlocks[listFor(block->size())];
  listed->next = *listed->link;
  if (listed->next) listed->next->link = &listed->next;
  *listed->link = listed;
  block->sizeAndMark |= 1;
}

void* trimmedTo(size_t size, Block* block) {
  if (const size_t rest = block->size() - size; rest >= sizeof(FreeBlock)) {
    block->resize(size);
    block->following()->resize(rest);
    releaseBlock(block->following());
  }
  return block + 1;
}

size_t blockSizeFor(size_t size) {
  return size < sizeof(Block) ? sizeof(FreeBlock) : (size + 2 * sizeof(Block) - 1) & -sizeof(Block);
}

void* allocate(size_t wanted) {
  if (wanted > heapSize) return nullptr;
  const size_t size = blockSizeFor(wanted), own = listFor(size);
  // Any block of a later list fits, so the size's own list is searched only as a last resort.
  FreeBlock* found = freeBlocks[own];
  for (size_t list = own + 1; list < kSizeBits && (!found || found->size() < size); ++list)
    if (freeBlocks[list]) found = freeBlocks[list];
  while (found && found->size() < size) found = found->next;
  if (!found) return nullptr;
  unlist(found);
  return trimmedTo(size, found);
}

void release(void* memory) {
  if (memory) releaseBlock(static_cast<Block*>(memory) - 1);
}

void* reallocate(void* memory, size_t wanted) {
  if (!memory || wanted > heapSize) return allocate(wanted);
  Block* block = static_cast<Block*>(memory) - 1;
  const size_t size = blockSizeFor(wanted);
  if (size <= block->size() + block->following()->size()) absorbFollowing(block);
  if (size <= block->size()) return trimmedTo(size, block);
  void* moved = allocate(wanted);
  if (!moved) return nullptr;
  memcpy(moved, memory, block->size() - sizeof(Block));
  releaseBlock(block);
  return moved;
}

void* findByte(const void* start, int byte, size_t size) {
  for (const auto* at = static_cast<const uint8_t*>(start); size > 0; --size, ++at)
    if (*at == static_cast<uint8_t>(byte)) return const_cast<uint8_t*>(at);
  return nullptr;
}

uintptr_t stackAddress() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

} // namespace

void openHeap(size_t size) {
  heapSize = size & -sizeof(Block);
  heapStart = mapPages(heapSize);
  if (!heapStart) fail("there is no memory for the device's heap; give the Core a smaller `heap_bytes`");
  memset(freeBlocks, 0, sizeof freeBlocks);
  // A header of size 0 ends the heap, and the first block is its own predecessor.
  auto* whole = reinterpret_cast<Block*>(heapStart);
  whole->resize(heapSize - sizeof(Block));
  releaseBlock(whole);
}

void closeHeap() { unmapPages(heapStart, heapSize); }

const Export kMemoryExports[] = {HASTEN_EXPORT(malloc, allocate),
                                 HASTEN_EXPORT(realloc, reallocate),
                                 HASTEN_EXPORT(free, release),
                                 HASTEN_EXPORT(memcpy, memcpy),
                                 HASTEN_EXPORT(memmove, memmove),
                                 HASTEN_EXPORT(memset, memset),
                                 HASTEN_EXPORT(memcmp, memcmp),
                                 HASTEN_EXPORT(bcmp, memcmp),
                                 HASTEN_EXPORT(memchr, findByte),
                                 HASTEN_EXPORT(strlen, strlen),
                                 HASTEN_EXPORT(dbg_stack_address, stackAddress),
                                 {}};

} // namespace hasten::firmware

extern "C" {

void* memcpy(void* to, const void* from, size_t size) { return memmove(to, from, size); }

void* memmove(void* to, const void* from, size_t size) {
  auto* target = static_cast<char*>(to);
  const auto* source = static_cast<const char*>(from);
  const auto toAddress = reinterpret_cast<uintptr_t>(to), fromAddress = reinterpret_cast<uintptr_t>(from);
  const bool goesUp = toAddress - fromAddress >= size;
  const auto move = [&]<class Unit>(Unit* targets, const Unit* sources) {
    const size_t count = size / sizeof(Unit);
    if (goesUp)
      for (size_t i = 0; i < count; ++i) targets[i] = sources[i];
    else
      for (size_t i = count; i > 0; --i) targets[i - 1] = sources[i - 1];
  };
  if ((toAddress | fromAddress | size) % sizeof(size_t) == 0)
    move(static_cast<size_t*>(to), static_cast<const size_t*>(from));
  else
    move(target, source);
  return to;
}

void* memset(void* to, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i) static_cast<uint8_t*>(to)[i] = byte;
  return to;
}

int memcmp(const void* left, const void* right, size_t size) {
  const auto *a = static_cast<const uint8_t*>(left), *b = static_cast<const uint8_t*>(right);
  for (size_t i = 0; i < size; ++i)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

size_t strlen(const char* text) {
  size_t size = 0;
  while (text[size]) ++size;
  return size;
}
}
