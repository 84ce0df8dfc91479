// Resizing dicts and sets. Entries move as bytes and their hashes are stored, so no key is looked at.
#include "runtime/core/tables.h"

#include "runtime/core/cycles.h"
#include "runtime/core/pool.h"

using namespace hasten::runtime;
using namespace hasten::runtime::tables;

namespace {

constexpr int32_t kDictEmpty = -1;
constexpr int32_t kDictRemoved = -2;
constexpr int64_t kMostSlots = int64_t{1} << 30;

/// The elements that a list had before it was given new ones. They are freed, but not released.
class OldElements {
public:
  explicit OldElements(HastenList* list) : list_(list), old_(*list) {}
  OldElements(const OldElements&) = delete;
  OldElements& operator=(const OldElements&) = delete;
  ~OldElements() {
    if (list_->data == old_.data) return;
    cycles::listBytes += bytesOf(*list_) - bytesOf(old_);
    pool::deallocate(old_.data, bytesOf(old_));
  }

  /// Gives the list `count` elements, with every byte set to `filler`. On failure it raises, and is
  /// unchanged.
  bool replace(int64_t count, int filler) {
    const int64_t bytes = count * old_.layout->stride;
    void* data = pool::allocate(bytes);
    if (!data) return host::raiseMemoryError(), false;
    list_->data = static_cast<char*>(__builtin_memset(data, filler, bytes));
    list_->length = list_->capacity = count;
    return true;
  }

  const HastenList* operator->() const { return &old_; }

private:
  static int64_t bytesOf(const HastenList& list) { return list.capacity * list.layout->stride; }

  HastenList* list_;
  HastenList old_;
};

int32_t* wordsOf(const HastenList* index) { return reinterpret_cast<int32_t*>(index->data); }

/// The first slot that `accepts`, in the order in which a dict tries them for this code.
template <typename Test>
int32_t& probeDict(int32_t* slots, uint64_t mask, uint64_t code, Test accepts) {
  const uint64_t step = (code * 0x9e3779b1 >> 31) | 1;
  uint64_t at = code & mask;
  while (!accepts(slots[at])) at = (at + step) & mask;
  return slots[at];
}

void link(int32_t* slots, int64_t mask, int64_t code, int64_t entry) {
  probeDict(slots, mask, code, [](int32_t slot) { return slot < 0; }) =
      static_cast<int32_t>((code & ~mask) | entry);
  slots[mask + 1 + entry] = static_cast<int32_t>(code);
}

/// `Stride` is 0 where it is known only at run time.
template <size_t Stride>
void moveKeys(char* from, int64_t count, HastenList* table, bool ordered) {
  const size_t stride = Stride != 0 ? Stride : table->layout->stride;
  char* const slots = table->data;
  const uint64_t mask = table->length - 1;
  const auto codeIn = [&](uint64_t slot) -> int64_t& {
    return *reinterpret_cast<int64_t*>(slots + slot * stride);
  };
  for (; count > 0; --count, from += stride) {
    int64_t& code = *reinterpret_cast<int64_t*>(from);
    if (!holdsKey(code)) continue;
    uint64_t to = 0;
    if (ordered) {
      to = probeSet(code ^ kSetDisguise, mask, [&](uint64_t slot) { return codeIn(slot) == kSetEmpty; });
    } else {
      code &= ~kSetPassed;
      for (to = (code >> 2) & mask; codeIn(to) != kSetEmpty; to = (to + looseStep(code)) & mask)
        codeIn(to) |= kSetPassed;
    }
    __builtin_memcpy(slots + to * stride, from, stride);
  }
}

uint64_t scrambled(uint64_t hash) { return (hash ^ 89869747 ^ (hash << 16)) * 3644798167; }

} // namespace

void hasten_dict_link(HastenList* index, int64_t mask, int64_t code, int64_t entry) {
  link(wordsOf(index), mask, code, entry);
}

int64_t hasten_dict_unlink(HastenList* index, int64_t mask, int64_t entry) {
  int32_t* slots = wordsOf(index);
  const int64_t code = slots[mask + 1 + entry];
  const int64_t wanted = (code & ~mask) | entry;
  probeDict(slots, mask, code, [&](int32_t slot) { return slot == wanted; }) = kDictRemoved;
  slots[mask + 1 + entry] = kDictEmpty;
  return code;
}

int32_t hasten_dict_rebuild(HastenList* index, HastenList* entries, int64_t oldMask, int64_t mask,
                            int64_t mostEntries, int64_t gap) {
  if (mask >= kMostSlots) return host::raiseMemoryError(), -1;
  if (gap > 0 && hasten_list_grow(entries, entries->length + gap) < 0) return -1;
  OldElements old(index);
  if (!old.replace(mask + 1 + mostEntries, kDictEmpty)) return -1;

  const int32_t* codes = reinterpret_cast<int32_t*>(old->data) + oldMask + 1;
  const size_t stride = entries->layout->stride;
  int64_t kept = 0;
  for (int64_t entry = 0; entry < entries->length; ++entry) {
    if (codes[entry] < 0) continue;
    if (kept != entry)
      __builtin_memcpy(entries->data + kept * stride, entries->data + entry * stride, stride);
    link(wordsOf(index), mask, codes[entry], gap + kept++);
  }
  if (gap > 0 && stride != 0) {
    __builtin_memmove(entries->data + gap * stride, entries->data, kept * stride);
    __builtin_memset(entries->data, 0, gap * stride);
  }
  entries->length = gap + kept;
  return 0;
}

int32_t hasten_dict_copy_index(HastenList* index, HastenList* source) {
  OldElements old(index);
  if (!old.replace(source->length, 0)) return -1;
  __builtin_memcpy(index->data, source->data, source->length * sizeof(int32_t));
  return 0;
}

int32_t hasten_set_resize(HastenList* table, int64_t above, bool ordered) {
  const int64_t size = above < 8 ? 8 : int64_t{2} << (63 - __builtin_clzll(above));
  if (size > kMostSlots) return host::raiseMemoryError(), -1;
  // The table of a set that never gets a key has no columns.
  if (table->layout->stride == 0) return table->length = table->capacity = size, 0;
  OldElements old(table);
  if (!old.replace(size, kSetEmpty)) return -1;
  switch (table->layout->stride) {
  case 16: moveKeys<16>(old->data, old->length, table, ordered); break;
  case 24: moveKeys<24>(old->data, old->length, table, ordered); break;
  default: moveKeys<0>(old->data, old->length, table, ordered);
  }
  return 0;
}

int64_t hasten_set_empty_slot(HastenList* table, int64_t hash) {
  return probeSet(hash, table->length - 1, [&](int64_t slot) { return codeAt(table, slot) == kSetEmpty; });
}

int64_t hasten_set_hash(HastenList* table, int64_t used) {
  uint64_t hash = static_cast<uint64_t>(used + 1) * 1927868237;
  for (int64_t slot = 0; used > 0 && slot < table->length; ++slot)
    if (holdsKey(codeAt(table, slot))) hash ^= scrambled(codeAt(table, slot) ^ kSetDisguise);
  hash = (hash ^ (hash >> 11) ^ (hash >> 25)) * 69069 + 907133923;
  return hash == UINT64_MAX ? 590923713 : static_cast<int64_t>(hash);
}
