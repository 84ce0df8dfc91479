// A growing array for the firmware's own use, apart from the kernel's heap.
#pragma once

#include "runtime/firmware/system.h"

namespace hasten::firmware {

/// Its elements are copied as bytes, and it keeps its memory until the process ends.
template <class T>
class Vector {
public:
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  size_t size() const { return size_; }
  T& operator[](size_t index) const { return items_[index]; }

  void resize(size_t size) {
    if (size > capacity_) grow(size);
    size_ = size;
  }
  T& append(const T& item) {
    resize(size_ + 1);
    return end()[-1] = item;
  }

private:
  void grow(size_t size) {
    constexpr int kOutOfMemory = 12;
    const size_t capacity = size + size / 2 + 4096 / sizeof(T);
    char* larger = size < SIZE_MAX / 2 / sizeof(T) ? mapPages(capacity * sizeof(T)) : nullptr;
    if (!larger) exitProcess(kOutOfMemory);
    memcpy(larger, items_, size_ * sizeof(T));
    unmapPages(reinterpret_cast<char*>(items_), capacity_ * sizeof(T));
    items_ = reinterpret_cast<T*>(larger);
    capacity_ = capacity;
  }

  T* items_ = nullptr;
  size_t size_ = 0, capacity_ = 0;
};

} // namespace hasten::firmware
