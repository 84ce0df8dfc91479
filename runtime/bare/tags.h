// The tags of values that cross to firmware, and how C lays those values out. It needs no library, so that
// firmware can include it. `word` is the size of the device's pointers.
#pragma once

#include <stdint.h>

namespace hasten::tags {

/// The byte after `t` or `a`: the count of fields, or the rank.
constexpr unsigned countOf(const char* tag) { return static_cast<unsigned char>(tag[1]); }

/// What follows the tag of one value.
constexpr const char* skip(const char* tag) {
  if (*tag == 'l') return skip(tag + 1);
  if (*tag == 'a') return skip(tag + 2);
  if (*tag != 't') return tag + 1;
  const char* field = tag + 2;
  for (unsigned left = countOf(tag); left > 0; --left) field = skip(field);
  return field;
}

/// The bytes of a number, a bool or an `O`, in memory and in a stream alike. 0 for any other tag.
constexpr unsigned scalarSize(char tag) {
  if (tag == 'I' || tag == 'U' || tag == 'f') return 8;
  return tag == 'i' || tag == 'u' || tag == 'O' ? 4 : tag == 'b' ? 1 : 0;
}

struct Layout {
  unsigned size = 0, alignment = 1;

  /// Adds a field to a struct, and gives its offset.
  constexpr unsigned append(Layout field) {
    const unsigned offset = (size + field.alignment - 1) & -field.alignment;
    size = offset + field.size;
    if (field.alignment > alignment) alignment = field.alignment;
    return offset;
  }
};

/// `s` is {pointer, size}, `l` a pointer to {elements, count}, `a` {elements, extents...}, and `t` a struct.
constexpr Layout layoutOf(const char* tag, unsigned word) {
  switch (*tag) {
  case 'n': return {};
  case 's': return {2 * word, word};
  case 'l': return {word, word};
  case 'a': return {(1 + countOf(tag)) * word, word};
  case 't': break;
  default: return {scalarSize(*tag), scalarSize(*tag)};
  }
  Layout whole;
  const char* field = tag + 2;
  for (unsigned left = countOf(tag); left > 0; --left, field = skip(field))
    whole.append(layoutOf(field, word));
  whole.append({0, whole.alignment});
  return whole;
}

} // namespace hasten::tags
