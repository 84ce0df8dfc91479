// The birth of structs, and the death of structs and lists.
#include "runtime/core/cycles.h"
#include "runtime/core/list.h"
#include "runtime/core/pool.h"
#include "runtime/core/shortage.h"
#include "runtime/core/tagged.h"

#include <span>
#include <utility>

using namespace hasten::runtime;

namespace {

HastenStruct* orFail(void* block) {
  if (!block) [[unlikely]]
    host::raiseMemoryError();
  return static_cast<HastenStruct*>(block);
}

std::span<const HastenLayout::Slot> slotsOf(const HastenLayout& layout) {
  return {layout.slots, layout.slotCount};
}

/// True for a struct whose slots are all null or small ints.
bool holdsNothing(const HastenStruct* object) {
  uint64_t held = 0;
  for (const HastenLayout::Slot slot : slotsOf(*object->layout)) {
    const uint64_t word =
        *reinterpret_cast<const uint64_t*>(reinterpret_cast<const char*>(object + 1) + slot.offset);
    held |= slot.kind == HastenReference::Tagged ? word & 1 : word;
  }
  return held == 0;
}

/// True if all that it counts are ints that are small, as most are. It is far quicker than a walk by slots.
bool holdsOnlySmallInts(const HastenList& list) {
  const HastenLayout& layout = *list.layout;
  HastenInt all = 0;
  for (const HastenLayout::Slot slot : slotsOf(layout))
    if (slot.kind != HastenReference::Tagged) return false;
  for (const HastenLayout::Slot slot : slotsOf(layout)) {
    const char* word = list.data + slot.offset;
    for (int64_t left = list.length; left > 0; --left, word += layout.stride)
      all |= *reinterpret_cast<const HastenInt*>(word);
  }
  return isSmall(all);
}

/// Empties the slot. Gives the native value that was in it, if that has now died.
HastenStruct* releaseSlot(char* element, HastenLayout::Slot slot) {
  auto& word = *reinterpret_cast<uint64_t*>(element + slot.offset);
  const uint64_t held = word;
  if (held == 0 || (slot.kind == HastenReference::Tagged && isSmall(held))) return nullptr;
  word = 0;
  if (slot.kind == HastenReference::Native) {
    auto* child = reinterpret_cast<HastenStruct*>(held);
    return --child->references == 0 ? child : nullptr;
  }
  hasten_release_object(slot.kind == HastenReference::Tagged ? untagBig(held)
                                                             : reinterpret_cast<PyObject*>(held));
  return nullptr;
}

// These stop at a child that dies, and give it; a later call carries on from there. As in CPython, a list
// lets go of its last element first, and an instance of its first attribute.

HastenStruct* emptyList(HastenList& list) {
  const HastenLayout& layout = *list.layout;
  if (layout.slotCount == 0 || list.length == 0 || holdsOnlySmallInts(list)) return nullptr;
  for (; list.length > 0; --list.length)
    for (uint32_t s = layout.slotCount; s-- > 0;)
      if (HastenStruct* child = releaseSlot(list.data + (list.length - 1) * layout.stride, layout.slots[s]))
        return child;
  return nullptr;
}

/// A dead table keeps its place in the high half of its length, which no dict or set is large enough to use.
HastenStruct* emptyTable(HastenList& table) {
  const HastenLayout& layout = *table.layout;
  constexpr int64_t kOnePlace = int64_t{1} << 32;
  for (; table.length / kOnePlace < table.length % kOnePlace; table.length += kOnePlace) {
    char* element = table.data + table.length / kOnePlace * layout.stride;
    for (const HastenLayout::Slot slot : slotsOf(layout))
      if (HastenStruct* child = releaseSlot(element, slot)) return child;
  }
  return nullptr;
}

HastenStruct* emptyStruct(HastenStruct* object) {
  for (const HastenLayout::Slot slot : slotsOf(*object->layout))
    if (HastenStruct* child = releaseSlot(reinterpret_cast<char*>(object + 1), slot)) return child;
  return nullptr;
}

HastenStruct* empty(HastenStruct* value) {
  if (!isList(*value->layout)) return emptyStruct(value);
  auto& list = *reinterpret_cast<HastenList*>(value);
  return value->layout->shape == HastenShape::Table ? emptyTable(list) : emptyList(list);
}

[[gnu::always_inline]] inline void deallocate(HastenStruct* value) {
  const HastenLayout& layout = *value->layout;
  if (layout.shape == HastenShape::Cyclic) return cycles::deallocate(value);
  if (layout.shape == HastenShape::Struct) return pool::deallocate(value, sizeOfStruct(layout));
  auto* list = reinterpret_cast<HastenList*>(value);
  const int64_t bytes = list->capacity * layout.stride;
  cycles::listBytes -= bytes;
  pool::deallocate(list->data, bytes);
  if (isCyclic(layout)) return cycles::deallocate(value);
  pool::deallocate(list, sizeof *list);
}

// These two give the number of values that they free.

[[gnu::noinline]] int64_t destroyInOrder(HastenStruct* value) {
  int64_t freed = 0;
  // A dead value has no use for its count, which holds the way back to its parent instead.
  while (value) {
    if (HastenStruct* child = empty(value)) {
      child->references = reinterpret_cast<intptr_t>(value);
      value = child;
      continue;
    }
    auto* parent = reinterpret_cast<HastenStruct*>(value->references);
    deallocate(value);
    ++freed;
    value = parent;
  }
  return freed;
}

/// For a cyclic value, which reaches no finalizer that could tell the order. Each value is visited only once.
[[gnu::noinline]] int64_t destroyInAnyOrder(HastenStruct* value) {
  int64_t freed = 0;
  // Here the count holds the next dead value.
  while (value) {
    auto* next = reinterpret_cast<HastenStruct*>(value->references);
    const HastenLayout& layout = *value->layout;
    const Elements elements = elementsOf(value);
    for (const HastenLayout::Slot slot : slotsOf(layout))
      for (int64_t i = 0; i < elements.count; ++i)
        if (HastenStruct* child = releaseSlot(elements.data + i * layout.stride, slot))
          child->references = reinterpret_cast<intptr_t>(std::exchange(next, child));
    deallocate(value);
    ++freed;
    value = next;
  }
  return freed;
}

[[gnu::noinline, gnu::cold]] void destroyAfterShortage(HastenStruct* value) {
  shortage::noteDeaths(isCyclic(*value->layout) ? destroyInAnyOrder(value) : destroyInOrder(value));
}

} // namespace

void hasten_destroy_native(HastenStruct* value) {
  host::holdGil();
  const HastenLayout& layout = *value->layout;
  if (!kBare && shortage::hasHappened) [[unlikely]]
    destroyAfterShortage(value);
  else if (layout.shape == HastenShape::Struct && holdsNothing(value))
    hasten_struct_free(value, sizeOfStruct(layout));
  else if (isCyclic(layout))
    destroyInAnyOrder(value);
  else
    destroyInOrder(value);
}

HastenStruct* hasten_struct_allocate(int64_t size) { return orFail(pool::allocate(size)); }

HastenStruct* hasten_struct_allocate_cyclic(const HastenLayout* layout) {
  return orFail(cycles::allocate(*layout));
}

void hasten_struct_free(HastenStruct* object, int64_t size) { pool::deallocate(object, size); }
