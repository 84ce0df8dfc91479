// Native lists: allocation, growth and copying, all driven by the list's layout.
#include "runtime/core/list.h"

#include "runtime/core/cycles.h"
#include "runtime/core/pool.h"
#include "runtime/core/tagged.h"

#include <algorithm>

using namespace hasten::runtime;

namespace {

/// CPython refuses a longer list, since the size of its pointers would overflow.
constexpr int64_t kLongestOfPointers = INT64_MAX / 8;

int32_t outOfMemory() {
  host::raiseMemoryError();
  return -1;
}

size_t allocatedBytes(const HastenList* list) { return list->capacity * list->layout->stride; }

char* elementAt(const HastenList* list, int64_t index) { return list->data + index * list->layout->stride; }

uint64_t readSlot(const char* element, HastenLayout::Slot slot) {
  uint64_t word;
  __builtin_memcpy(&word, element + slot.offset, sizeof word);
  return word;
}

/// Raises nothing. `capacity` is above the present one.
bool setCapacity(HastenList* list, int64_t capacity) {
  const int64_t stride = list->layout->stride;
  int64_t bytes;
  if (capacity > kLongestOfPointers || __builtin_mul_overflow(capacity, stride, &bytes)) return false;
  if (stride != 0) {
    void* data = pool::enlarge(list->data, allocatedBytes(list), bytes);
    if (!data) return false;
    list->data = static_cast<char*>(data);
    cycles::listBytes += bytes - static_cast<int64_t>(allocatedBytes(list));
  }
  list->capacity = capacity;
  return true;
}

/// Adds `times` references to whatever the elements hold.
void retainElements(const HastenList* list, int64_t times) {
  for (uint32_t s = 0; s < list->layout->slotCount; ++s) {
    const HastenLayout::Slot slot = list->layout->slots[s];
    for (int64_t index = 0; index < list->length; ++index) {
      const uint64_t word = readSlot(elementAt(list, index), slot);
      if (word == 0 || (slot.kind == HastenReference::Tagged && isSmall(word))) continue;
      if (slot.kind == HastenReference::Native) {
        reinterpret_cast<HastenList*>(word)->references += times;
        continue;
      }
      PyObject* object =
          slot.kind == HastenReference::Tagged ? untagBig(word) : reinterpret_cast<PyObject*>(word);
      for (int64_t i = 0; i < times; ++i) hasten_retain_object(object);
    }
  }
}

} // namespace

HastenList* hasten_list_new(const HastenLayout* layout, int64_t capacity) {
  void* block = isCyclic(*layout) ? cycles::allocate(*layout) : pool::allocate(sizeof(HastenList));
  if (auto* list = static_cast<HastenList*>(block)) {
    *list = {.references = 1, .layout = layout};
    if (capacity <= 0 || setCapacity(list, capacity)) return list;
    hasten_release_native(list);
  }
  host::raiseMemoryError();
  return nullptr;
}

int32_t hasten_list_grow(HastenList* list, int64_t needed) {
  host::holdGil();
  if (needed <= list->capacity) return 0;
  // A list of small elements starts with a cache line of them.
  const int64_t stride = list->layout->stride;
  const int64_t spare = list->capacity == 0 && stride > 0 && stride < 16 ? 64 / stride : 4;
  const int64_t roomy =
      list->capacity + (list->capacity < 1024 ? list->capacity + spare : list->capacity / 2);
  if (roomy > needed && setCapacity(list, roomy)) return 0;
  // As in CPython. With nothing to spare, every later append would fail once and then move the list.
  return setCapacity(list, std::max(needed, list->capacity + list->capacity / 8)) ? 0 : outOfMemory();
}

int32_t hasten_list_repeat(HastenList* list, int64_t times) {
  int64_t length;
  if (__builtin_mul_overflow(list->length, times, &length)) return outOfMemory();
  if (length > list->capacity && !setCapacity(list, length)) return outOfMemory();
  retainElements(list, times - 1);

  const size_t unit = list->length * list->layout->stride;
  const size_t total = length * list->layout->stride;
  list->length = length;
  if (unit == total) return 0;
  if (__builtin_memcmp(list->data, list->data + 1, unit - 1) == 0) {
    __builtin_memset(list->data, list->data[0], total);
    return 0;
  }
  // The source stops doubling while it still fits the first-level cache.
  constexpr size_t kCachedBytes = 8 * 1024;
  for (size_t filled = unit, source = unit; filled < total;) {
    const size_t step = source < total - filled ? source : total - filled;
    __builtin_memcpy(list->data + filled, list->data, step);
    filled += step;
    if (source < kCachedBytes) source = filled;
  }
  return 0;
}
