#include "runtime/firmware/values.h"

#include "runtime/bare/tags.h"

namespace hasten::firmware {
namespace {

tags::Layout layoutOf(const char* tag) { return tags::layoutOf(tag, sizeof(void*)); }

/// Calls `visit` with the tag and the offset of each.
template <class Visit>
void forEachField(const char* tuple, Visit visit) {
  tags::Layout whole;
  const char* field = tuple + 2;
  for (unsigned left = tags::countOf(tuple); left > 0; --left, field = tags::skip(field))
    visit(field, whole.append(layoutOf(field)));
}

void putElements(Message& message, const char* tag, const char* elements, size_t count) {
  const size_t size = layoutOf(tag).size;
  if (tags::scalarSize(*tag))
    message.bytes(elements, count * size);
  else
    for (size_t i = 0; i < count; ++i) putValue(message, tag, elements + i * size);
}

/// It works on addresses as numbers, so that a dry run can measure.
class Unpacker {
public:
  Unpacker(Received stream, void* room, bool isDry)
      : stream_(stream), free_(reinterpret_cast<uintptr_t>(room)), isDry_(isDry) {}

  uintptr_t end() const { return free_; }

  void unpack(const char* tag, uintptr_t value) {
    switch (*tag) {
    case 't':
      return forEachField(tag, [&](const char* field, size_t offset) { unpack(field, value + offset); });
    case 's': return unpackSlice("b", value);
    case 'l': {
      const uintptr_t header = reserve(sizeof(HastenSlice));
      storeWord(value, 0, header);
      return unpackSlice(tag + 1, header);
    }
    case 'a': {
      size_t count = 1;
      for (unsigned axis = 0; axis < tags::countOf(tag); ++axis) {
        const size_t extent = stream_.get<uint32_t>();
        storeWord(value, 1 + axis, extent);
        count *= extent;
      }
      return storeWord(value, 0, unpackElements(tag + 2, count));
    }
    default: return copy(value, tags::scalarSize(*tag));
    }
  }

private:
  uintptr_t reserve(size_t size) {
    constexpr size_t kAlignment = 8;
    const uintptr_t start = free_;
    free_ += (size + kAlignment - 1) & -kAlignment;
    return start;
  }

  void copy(uintptr_t to, size_t size) {
    const char* from = stream_.take(size);
    if (!isDry_) memcpy(reinterpret_cast<void*>(to), from, size);
  }

  void storeWord(uintptr_t words, size_t index, uintptr_t word) const {
    if (!isDry_) reinterpret_cast<uintptr_t*>(words)[index] = word;
  }

  void unpackSlice(const char* element, uintptr_t slice) {
    const size_t count = stream_.get<uint32_t>();
    storeWord(slice, 0, unpackElements(element, count));
    storeWord(slice, 1, count);
  }

  uintptr_t unpackElements(const char* tag, size_t count) {
    const size_t size = layoutOf(tag).size;
    const uintptr_t elements = reserve(count * size);
    if (tags::scalarSize(*tag))
      copy(elements, count * size);
    else
      for (size_t i = 0; i < count; ++i) unpack(tag, elements + i * size);
    return elements;
  }

  Received stream_;
  uintptr_t free_;
  bool isDry_;
};

} // namespace

void putValue(Message& message, const char* tag, const void* value) {
  const auto* bytes = static_cast<const char*>(value);
  switch (*tag) {
  case 't':
    return forEachField(tag,
                        [&](const char* field, size_t offset) { putValue(message, field, bytes + offset); });
  case 's': message.text(*static_cast<const HastenSlice*>(value)); return;
  case 'l': {
    const HastenSlice list = **static_cast<const HastenSlice* const*>(value);
    return putElements(message.put<uint32_t>(list.length), tag + 1, list.data, list.length);
  }
  case 'a': {
    const auto* words = static_cast<const uintptr_t*>(value);
    size_t count = 1;
    for (unsigned axis = 0; axis < tags::countOf(tag); ++axis) {
      message.put<uint32_t>(words[1 + axis]);
      count *= words[1 + axis];
    }
    return putElements(message, tag + 2, reinterpret_cast<const char*>(words[0]), count);
  }
  default: message.bytes(value, tags::scalarSize(*tag));
  }
}

size_t roomInside(const char* tag, Received stream) {
  Unpacker unpacker(stream, nullptr, /*isDry=*/true);
  unpacker.unpack(tag, 0);
  return unpacker.end();
}

void layOut(const char* tag, Received stream, void* value, void* room) {
  Unpacker(stream, room, /*isDry=*/false).unpack(tag, reinterpret_cast<uintptr_t>(value));
}

const char* resultTagOf(const char* tag) {
  while (*tag != ':') tag = tags::skip(tag);
  return tag + 1;
}

} // namespace hasten::firmware
