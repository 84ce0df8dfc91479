// Every cycle of native values passes through a struct or list whose layout is marked cyclic, and nothing
// that one reaches is a Python object with a finalizer. Those structs, and the headers of those lists, live
// in arenas that can be walked, so a release does no work for the collector.
//
// A collection takes away the references that the walked values hold to each other. What still has a count
// is held from outside, and so is all that it reaches. The rest is garbage.
#include "runtime/core/cycles.h"

#include "runtime/core/shortage.h"

#include <algorithm>
#include <utility>

namespace hasten::runtime::cycles {

struct alignas(pool::kGranule) Arena {
  Arena* next;
  Arena* previous;
  size_t blockSize;
};

namespace {

constexpr size_t kArenaSize = 32 * 1024;

size_t sizeOfArena(size_t blockSize) { return pool::kIsBypassed ? sizeof(Arena) + blockSize : kArenaSize; }

// A count never comes near these bits.
constexpr int64_t kSeen = int64_t{1} << 62;
constexpr int64_t kReached = int64_t{1} << 61;
constexpr int64_t kDead = int64_t{1} << 60;
constexpr int64_t kSearched = int64_t{1} << 59;
constexpr int64_t kMarks = kSeen | kReached | kDead | kSearched;

HASTEN_PER_THREAD Arena* arenas;
HASTEN_PER_THREAD int64_t arenaBytes;
HASTEN_PER_THREAD bool isCollecting;

template <class Visit>
void forEachBlock(Arena* arena, Visit visit) {
  char* start = reinterpret_cast<char*>(arena + 1);
  for (size_t i = (sizeOfArena(arena->blockSize) - sizeof(Arena)) / arena->blockSize; i-- > 0;)
    visit(reinterpret_cast<HastenStruct*>(start + i * arena->blockSize));
}

template <class Visit>
void forEachStruct(Visit visit) {
  for (Arena* arena = arenas; arena;)
    forEachBlock(std::exchange(arena, arena->next), [&](HastenStruct* block) {
      if (block->layout) visit(block);
    });
}

template <class Visit>
void forEachChild(HastenStruct* parent, Visit visit) {
  const HastenLayout& layout = *parent->layout;
  const Elements elements = elementsOf(parent);
  if (elements.count == 0) return;
  for (uint32_t s = 0; s < layout.slotCount; ++s) {
    if (layout.slots[s].kind != HastenReference::Native) continue;
    char* slot = elements.data + layout.slots[s].offset;
    for (int64_t i = 0; i < elements.count; ++i, slot += layout.stride)
      if (auto*& child = *reinterpret_cast<HastenStruct**>(slot)) visit(child);
  }
}

// The walks recurse through the other values, which are in no arena. None of those can reach its own type, so
// the program's types bound the depth.

/// True if it has met such a value.
bool subtractReferences(HastenStruct* parent) {
  bool metOther = false;
  forEachChild(parent, [&](HastenStruct* child) {
    --child->references;
    if (isCyclic(*child->layout) || (child->references & kSeen)) return;
    child->references |= kSeen;
    metOther = true;
    subtractReferences(child);
  });
  return metOther;
}

void restoreReferences(HastenStruct* parent) {
  forEachChild(parent, [](HastenStruct* child) {
    if (!(++child->references & kSeen)) return;
    child->references &= ~kMarks;
    restoreReferences(child);
  });
}

/// Marks what is held from outside. A collection is needed most when there is no memory for it, so it can do
/// without a stack, by walking the arenas again.
class Marker {
public:
  Marker() = default;
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker() {
    if (pending_ != ownRoom_) host::deallocate(static_cast<void*>(pending_));
  }

  void run(bool hasOthers) {
    forEachStruct([&](HastenStruct* value) {
      if (isHeld(value))
        reach(value);
      else if (hasOthers && !(value->references & kReached))
        reachHeldOthers(value);
      drain();
    });
    while (std::exchange(hasOverflowed_, false))
      forEachStruct([&](HastenStruct* value) {
        if (value->references & kReached) reachChildren(value);
        drain();
      });
  }

private:
  static constexpr size_t kOwnCapacity = 256;

  static bool isHeld(const HastenStruct* value) { return value->references & ~kMarks; }

  void reach(HastenStruct* value) {
    if (value->references & kReached) return;
    value->references |= kReached;
    if (value->references & kSeen)
      reachChildren(value);
    else if (count_ < capacity_ || grow())
      pending_[count_++] = value;
  }
  void reachChildren(HastenStruct* parent) {
    forEachChild(parent, [&](HastenStruct* child) { reach(child); });
  }
  void reachHeldOthers(HastenStruct* parent) {
    forEachChild(parent, [&](HastenStruct* child) {
      if ((child->references & kMarks) != kSeen) return;
      child->references |= kSearched;
      isHeld(child) ? reach(child) : reachHeldOthers(child);
    });
  }
  void drain() {
    while (count_ != 0) reachChildren(pending_[--count_]);
  }

  [[gnu::noinline]] bool grow() {
    void* old = pending_ == ownRoom_ ? nullptr : static_cast<void*>(pending_);
    void* block = hasOverflowed_ ? nullptr : host::reallocate(old, 2 * capacity_ * sizeof(void*));
    if (!block) return hasOverflowed_ = true, false;
    pending_ = static_cast<HastenStruct**>(block);
    if (!old) std::ranges::copy(ownRoom_, pending_);
    capacity_ *= 2;
    return true;
  }

  HastenStruct* ownRoom_[kOwnCapacity];
  /// Structs that are reached, and whose children may not be.
  HastenStruct** pending_ = ownRoom_;
  size_t count_ = 0;
  size_t capacity_ = kOwnCapacity;
  bool hasOverflowed_ = false;
};

void markGarbage() {
  bool hasOthers = false;
  forEachStruct([&](HastenStruct* value) { hasOthers |= subtractReferences(value); });
  Marker().run(hasOthers);
  forEachStruct([](HastenStruct* value) {
    value->references = (value->references & ~kMarks) | (value->references & kReached ? 0 : kDead);
    restoreReferences(value);
  });
}

/// Emptying the dead structs breaks every cycle. Until a struct's turn, its mark keeps its count from zero.
void freeGarbage() {
  forEachStruct([](HastenStruct* value) {
    if (!(value->references & kDead)) return;
    value->references += 1 - kDead;
    forEachChild(value, [](HastenStruct*& slot) { release(std::exchange(slot, nullptr)); });
    release(value);
  });
}

[[gnu::noinline, gnu::hot]] void collect() {
  const bool wasCollecting = std::exchange(isCollecting, true);
  markGarbage();
  freeGarbage();
  isCollecting = wasCollecting;
  if (!kBare && shortage::hasHappened) releaseEmptyArenas();

  // A walk costs as much as the arenas are large, however few of their blocks are in use.
  structThreshold = std::max({2 * structBytes, arenaBytes - int64_t{kArenaSize}, kLeastStructBytes});
  listThreshold = std::max({2 * listBytes, arenaBytes, kLeastListBytes});
}

[[gnu::noinline]] bool addArena(size_t blockSize) {
  auto* arena = static_cast<Arena*>(shortage::reallocate(nullptr, sizeOfArena(blockSize)));
  if (!arena) return false;
  *arena = {.next = arenas, .blockSize = blockSize};
  if (arenas) arenas->previous = arena;
  arenas = arena;
  arenaBytes += static_cast<int64_t>(sizeOfArena(blockSize));
  forEachBlock(arena, [&](HastenStruct* block) { push(block, blockSize); });
  return true;
}

void removeArena(Arena* arena) {
  (arena->previous ? arena->previous->next : arenas) = arena->next;
  if (arena->next) arena->next->previous = arena->previous;
  arenaBytes -= static_cast<int64_t>(sizeOfArena(arena->blockSize));
  host::deallocate(arena);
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
  const auto findBlock = [&] { return freeBlocks[blockSize / pool::kGranule] || addArena(blockSize); };
  if (isCritical()) return findBlock();
  if (isCollectionDue()) collect();
  if (findBlock()) return true;
  collect();
  return findBlock();
}

int64_t bytesInArenas() { return arenaBytes; }

void releaseArenaOf(HastenStruct* object) { removeArena(reinterpret_cast<Arena*>(object) - 1); }

void releaseEmptyArenas() {
  if (isCollecting) return;
  std::ranges::fill(freeBlocks, nullptr);
  for (Arena* next = arenas; next;) {
    Arena* arena = std::exchange(next, next->next);
    bool isEmpty = true;
    forEachBlock(arena, [&](HastenStruct* block) { isEmpty &= !block->layout; });
    if (isEmpty)
      removeArena(arena);
    else
      forEachBlock(arena, [&](HastenStruct* block) {
        if (!block->layout) push(block, arena->blockSize);
      });
  }
}

} // namespace hasten::runtime::cycles

void hasten_collect_cycles() { hasten::runtime::cycles::collect(); }
