// `copy.copy` and `copy.deepcopy` of native values, by their layouts.
#include "runtime/core/cycles.h"
#include "runtime/core/list.h"
#include "runtime/core/pool.h"

#include <algorithm>
#include <utility>

using namespace hasten::runtime;

namespace {

constexpr size_t kFewestWords = 16;

/// A growing array of words, which start as zeros.
class Words {
public:
  Words() = default;
  Words(const Words&) = delete;
  Words& operator=(const Words&) = delete;
  ~Words() { pool::deallocate(static_cast<void*>(items_), size_ * sizeof(void*)); }

  size_t size() const { return size_; }
  HastenStruct*& operator[](size_t index) { return items_[index]; }
  /// Raises on failure.
  bool grow(size_t count) {
    void* block = pool::enlarge(static_cast<void*>(items_), size_ * sizeof(void*), count * sizeof(void*));
    if (!block) return host::raiseMemoryError(), false;
    items_ = static_cast<HastenStruct**>(block);
    for (; size_ < count; ++size_) items_[size_] = nullptr;
    return true;
  }
  void swap(Words& other) {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
  }

private:
  HastenStruct** items_ = nullptr;
  size_t size_ = 0;
};

/// The copy of each original that may be reached again. Originals are at even places, each before its copy.
class Memo {
public:
  /// Where the copy is. That holds null the first time, for the caller to fill in. Null on an error.
  HastenStruct** copyOf(HastenStruct* original) {
    if (4 * count_ >= table_.size() && !enlarge()) return nullptr;
    const size_t at = placeOf(original);
    count_ += !table_[at];
    table_[at] = original;
    return &table_[at + 1];
  }

private:
  size_t placeOf(HastenStruct* original) {
    const size_t mask = table_.size() - 2;
    size_t at = (reinterpret_cast<uintptr_t>(original) * 0x9e3779b97f4a7c15U >> 24) & mask;
    while (table_[at] && table_[at] != original) at = (at + 2) & mask;
    return at;
  }
  bool enlarge() {
    Words old;
    if (!old.grow(std::max(2 * table_.size(), kFewestWords))) return false;
    old.swap(table_);
    for (size_t from = 0; from < old.size(); from += 2) {
      if (!old[from]) continue;
      const size_t to = placeOf(old[from]);
      table_[to] = old[from];
      table_[to + 1] = old[from + 1];
    }
    return true;
  }

  Words table_;
  size_t count_ = 0;
};

template <class Visit>
void forEachSlot(HastenStruct* value, Visit visit) {
  const HastenLayout& layout = *value->layout;
  const Elements elements = elementsOf(value);
  for (uint32_t s = 0; s < layout.slotCount; ++s)
    for (int64_t i = 0; i < elements.count; ++i)
      visit(layout.slots[s].kind, elements.data + i * layout.stride + layout.slots[s].offset);
}

void retain(HastenReference kind, char* slot) {
  switch (kind) {
  case HastenReference::Tagged: return hasten_retain_tagged(*reinterpret_cast<HastenInt*>(slot));
  case HastenReference::Object: return hasten_retain_object(*reinterpret_cast<PyObject**>(slot));
  case HastenReference::Native: return hasten_retain_native(*reinterpret_cast<HastenList**>(slot));
  }
}

/// It shares the original's elements. Null on an error.
HastenStruct* clone(HastenStruct* original) {
  const HastenLayout& layout = *original->layout;
  const Elements elements = elementsOf(original);
  HastenStruct* copy;
  if (isList(layout)) {
    HastenList* list = hasten_list_new(&layout, elements.count);
    if (list) list->length = elements.count;
    copy = reinterpret_cast<HastenStruct*>(list);
  } else {
    copy = isCyclic(layout) ? hasten_struct_allocate_cyclic(&layout)
                            : hasten_struct_allocate(static_cast<int64_t>(sizeOfStruct(layout)));
    if (copy) *copy = {1, &layout};
  }
  if (!copy) return nullptr;
  if (const size_t bytes = elements.count * layout.stride)
    __builtin_memcpy(elementsOf(copy).data, elements.data, bytes);
  forEachSlot(copy, retain);
  return copy;
}

} // namespace

int32_t hasten_copy_elements(HastenList* list, bool deep) {
  // The memo goes by addresses, so no original may die meanwhile.
  HastenStruct* originals = clone(reinterpret_cast<HastenStruct*>(list));
  if (!originals) return -1;
  Memo memo;
  Words unfinished;
  size_t count = 0;
  bool failed = false;
  const auto replace = [&](HastenReference kind, char* slot) {
    HastenStruct*& child = *reinterpret_cast<HastenStruct**>(slot);
    if (kind != HastenReference::Native || !child || failed) return;
    // With only its parent and the parent's copy holding it, it cannot be reached again.
    HastenStruct* onlyOnce = nullptr;
    HastenStruct** known = child->references == 2 ? &onlyOnce : memo.copyOf(child);
    failed = !known || (count == unfinished.size() && !unfinished.grow(std::max(2 * count, kFewestWords)));
    if (failed) return;
    HastenStruct*& copy = *known;
    if (copy) {
      ++copy->references;
    } else if (!(copy = clone(child))) {
      failed = true;
      return;
    } else if (deep && copy->layout->slotCount != 0) {
      unfinished[count++] = copy;
    }
    --child->references;
    child = copy;
  };
  forEachSlot(reinterpret_cast<HastenStruct*>(list), replace);
  while (count > 0) forEachSlot(unfinished[--count], replace);
  release(originals);
  return failed ? -1 : 0;
}
