// What lists and structs have in common: a count, a layout, and elements. A struct has one element.
#pragma once

#include "runtime/runtime.h"

#include <cstddef>

namespace hasten::runtime {

struct Elements {
  char* data;
  int64_t count;
};

inline bool isList(const HastenLayout& layout) {
  return layout.shape != HastenShape::Struct && layout.shape != HastenShape::Cyclic;
}

inline bool isCyclic(const HastenLayout& layout) { return layout.shape >= HastenShape::Cyclic; }

inline Elements elementsOf(HastenStruct* value) {
  if (!isList(*value->layout)) return {reinterpret_cast<char*>(value + 1), 1};
  auto* list = reinterpret_cast<HastenList*>(value);
  return {list->data, list->length};
}

inline size_t sizeOfStruct(const HastenLayout& layout) { return sizeof(HastenStruct) + layout.stride; }

inline void release(HastenStruct* value) {
  if (--value->references == 0) hasten_destroy_native(value);
}

} // namespace hasten::runtime
