// The streams of runtime/bare.h: the one that the kernel writes, and the one that it reads.
#pragma once

#include <cstddef>

namespace hasten::runtime {

/// A short one takes no allocation, so a `critical` block can call the host.
class ByteStream {
public:
  /// Drops what there is no memory for, and remembers that.
  void append(const void* data, size_t size) {
    if (size > capacity_ - length_ && !grow(size)) [[unlikely]]
      return;
    __builtin_memcpy(start_ + length_, data, size);
    length_ += size;
  }

  /// Null, with MemoryError, if anything has been dropped.
  const char* contents() const;
  void clear();

private:
  [[gnu::cold]] bool grow(size_t extra);

  char* start_ = nullptr;
  size_t length_ = 0, capacity_ = 0;
  bool hasFailed_ = false;
  char ownRoom_[1024] = {};
};

extern ByteStream outgoing, incoming;
/// In `incoming`, or at first in `hasten_device_data`.
extern const char* nextToRead;

} // namespace hasten::runtime
