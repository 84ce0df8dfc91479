#include "runtime/bare/stream.h"

#include "runtime/bare.h"
#include "runtime/bare/device_words.h"
#include "runtime/common/characters.h"

#include <algorithm>

namespace hasten::runtime {

constinit ByteStream outgoing, incoming;
constinit const char* nextToRead = hasten_device_data;

bool ByteStream::grow(size_t extra) {
  if (!start_) start_ = ownRoom_, capacity_ = sizeof ownRoom_;
  if (extra <= capacity_ - length_) return true;
  const size_t capacity = std::max(length_ + extra, capacity_ + capacity_ / 2);
  void* larger = hasFailed_ ? nullptr : realloc(start_ == ownRoom_ ? nullptr : start_, capacity);
  if (!larger) return hasFailed_ = true, false;
  if (start_ == ownRoom_) memcpy(larger, ownRoom_, length_);
  start_ = static_cast<char*>(larger), capacity_ = capacity;
  return true;
}

const char* ByteStream::contents() const { return hasFailed_ ? raiseNoMemory() : start_ ? start_ : ownRoom_; }

void ByteStream::clear() {
  if (start_ != ownRoom_) free(start_);
  start_ = ownRoom_, capacity_ = sizeof ownRoom_;
  length_ = 0, hasFailed_ = false;
}

} // namespace hasten::runtime

using namespace hasten::runtime;

// It encodes in place, where the codec would allocate, and passes surrogates through.
void hasten_put_text(PyObject* object) {
  const Characters text(object);
  if (text.hasAsciiRules()) return hasten_put_int(text.length, 4), outgoing.append(text.data, text.length);
  const auto followersOf = [](Py_UCS4 point) {
    return (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
  };
  int64_t size = text.length;
  for (int64_t i = 0; i < text.length; ++i) size += followersOf(text[i]);
  hasten_put_int(size, 4);
  for (int64_t i = 0; i < text.length; ++i) {
    const Py_UCS4 point = text[i];
    int left = followersOf(point);
    hasten_put_int(left == 0 ? point : 0xff80 >> left | point >> 6 * left, 1);
    while (left-- > 0) hasten_put_int(0x80 | (point >> 6 * left & 0x3f), 1);
  }
}

PyObject* hasten_get_text() {
  const int64_t size = hasten_get_int(4);
  return PyUnicode_DecodeUTF8(std::exchange(nextToRead, nextToRead + size), size, "surrogatepass");
}
