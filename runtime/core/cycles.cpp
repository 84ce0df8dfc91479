// Every cycle of native values passes through a struct or list whose layout is marked cyclic, and nothing
// that one reaches is a Python object with a finalizer. Those structs, and the headers of those lists, live
// in arenas that can be walked, so a release does no work for the collector.
//
// A collection takes away the references that the walked values hold to each other. What still has a count
// is held from outside, and so is all that it reaches. The rest is garbage.
#include "runtime/core/cycles.h"

#include <algorithm>
#include <utility>

namespace hasten::runtime::cycles {

struct Arena {
  Arena* next;
  size_t blockSize;
};

namespace {

constexpr size_t kArenaSize = 32 * 1024;

// A count never comes near these bits.
constexpr int64_t kSeen = int64_t{1} << 62;
constexpr int64_t kReached = int64_t{1} << 61;

HASTEN_PER_THREAD Arena* arenas;
HASTEN_PER_THREAD int64_t arenaBytes;

template <class Visit>
void forEachBlock(Arena* arena, Visit visit) {
  char* start = reinterpret_cast<char*>(arena + 1);
  for (size_t i = (kArenaSize - sizeof(Arena)) / arena->blockSize; i-- > 0;)
    visit(reinterpret_cast<HastenStruct*>(start + i * arena->blockSize));
}

template <class Visit>
void forEachStruct(Visit visit) {
  for (Arena* arena = arenas; arena; arena = arena->next)
    forEachBlock(arena, [&](HastenStruct* block) {
      if (block->layout) visit(block);
    });
}

template <class Visit>
void forEachChild(HastenStruct* parent, Visit visit) {
  const HastenLayout& layout = *parent->layout;
  const Elements elements = elementsOf(parent);
  for (uint32_t s = 0; s < layout.slotCount; ++s) {
    if (layout.slots[s].kind != HastenReference::Native) continue;
    char* slot = elements.data + layout.slots[s].offset;
    for (int64_t i = 0; i < elements.count; ++i, slot += layout.stride)
      if (auto*& child = *reinterpret_cast<HastenStruct**>(slot)) visit(child);
  }
}

class Stack {
public:
  ~Stack() { host::deallocate(items_); }
  size_t size() const { return size_; }
  HastenStruct* operator[](size_t index) const { return items_[index]; }
  HastenStruct* pop() { return items_[--size_]; }
  void push(HastenStruct* item) {
    if (size_ == capacity_) {
      capacity_ = capacity_ * 2 + 1024;
      items_ = static_cast<HastenStruct**>(
          host::reallocate(static_cast<void*>(items_), capacity_ * sizeof(void*)));
      // The counts are half taken apart, so there is no way back.
      if (!items_) hasten_no_memory();
    }
    items_[size_++] = item;
  }

private:
  HastenStruct** items_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

[[gnu::noinline, gnu::hot]] void collect() {
  // The lists and other structs that the arenas' structs reach.
  Stack others;
  const auto forEachValue = [&](auto visit) {
    forEachStruct(visit);
    for (size_t i = 0; i < others.size(); ++i) visit(others[i]);
  };
  forEachValue([&](HastenStruct* parent) {
    forEachChild(parent, [&](HastenStruct* child) {
      --child->references;
      if (isCyclic(*child->layout) || (child->references & kSeen)) return;
      child->references |= kSeen;
      others.push(child);
    });
  });

  Stack pending;
  const auto reach = [&](HastenStruct* value) {
    if (value->references & kReached) return;
    value->references |= kReached;
    pending.push(value);
  };
  forEachValue([&](HastenStruct* root) {
    if (root->references & ~(kSeen | kReached)) reach(root);
    while (pending.size() != 0) forEachChild(pending.pop(), reach);
  });

  forEachStruct([&](HastenStruct* value) {
    if (!(value->references & kReached)) pending.push(value);
  });
  forEachValue([](HastenStruct* parent) {
    parent->references &= ~(kSeen | kReached);
    forEachChild(parent, [](HastenStruct* child) { ++child->references; });
  });

  // Emptying the dead structs breaks every cycle. Each is held meanwhile, so that it is freed only once.
  for (size_t i = 0; i < pending.size(); ++i) ++pending[i]->references;
  for (size_t i = 0; i < pending.size(); ++i)
    forEachChild(pending[i], [](HastenStruct*& slot) {
      HastenStruct* child = slot;
      slot = nullptr;
      release(child);
    });
  while (pending.size() != 0) release(pending.pop());

  // A walk costs as much as the arenas are large, however few of their blocks are in use.
  structThreshold = std::max({2 * structBytes, arenaBytes - int64_t{kArenaSize}, kLeastStructBytes});
  listThreshold = std::max({2 * listBytes, arenaBytes, kLeastListBytes});
}

[[gnu::noinline]] bool addArena(size_t blockSize) {
  auto* arena = static_cast<Arena*>(host::reallocate(nullptr, kArenaSize));
  if (!arena) return false;
  *arena = {arenas, blockSize};
  arenas = arena;
  arenaBytes += kArenaSize;
  forEachBlock(arena, [&](HastenStruct* block) { push(block, blockSize); });
  return true;
}

} // namespace

HASTEN_PER_THREAD HastenStruct* freeBlocks[kLargestStruct / pool::kGranule + 1];
HASTEN_PER_THREAD int64_t structBytes;
HASTEN_PER_THREAD int64_t structThreshold = kLeastStructBytes;
HASTEN_PER_THREAD int64_t listBytes;
HASTEN_PER_THREAD int64_t listThreshold = kLeastListBytes;

void exchange(Reserve& reserve) {
  std::swap(freeBlocks, reserve.freeBlocks);
  std::swap(arenas, reserve.arenas);
  std::swap(arenaBytes, reserve.arenaBytes);
  std::swap(structBytes, reserve.structBytes);
  std::swap(listBytes, reserve.listBytes);
  std::swap(structThreshold, reserve.structThreshold);
  std::swap(listThreshold, reserve.listThreshold);
}

bool makeRoom(size_t blockSize) {
  if (isCollectionDue()) collect();
  return freeBlocks[blockSize / pool::kGranule] || addArena(blockSize);
}

} // namespace hasten::runtime::cycles

void hasten_collect_cycles() { hasten::runtime::cycles::collect(); }
