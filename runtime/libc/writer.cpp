#include "runtime/libc/writer.h"

namespace hasten::runtime {

void Writer::put(Py_UCS4 point, int64_t times) {
  if (hasFailed_ || times <= 0) return;
  if (times > capacity_ - length_) {
    constexpr int64_t kLongest = INT64_MAX / 32;
    capacity_ = times < kLongest ? 2 * (length_ + times) + 32 : kLongest;
    void* larger = realloc(allocated(), capacity_ * sizeof(Py_UCS4));
    if (!larger) return raiseNoMemory(), void(hasFailed_ = true);
    if (!allocated()) memcpy(larger, ownRoom_, length_ * sizeof(Py_UCS4));
    points_ = static_cast<Py_UCS4*>(larger);
  }
  widest_ |= point;
  while (times-- > 0) points_[length_++] = point;
}

void Writer::put(std::string_view ascii) {
  for (const char each : ascii) put(each);
}

void Writer::put(const Characters& text, int64_t start, int64_t end) {
  for (; start < end; ++start) put(text[start]);
}

void Writer::take(PyObject* text) {
  const Ref owner(text);
  hasFailed_ |= !text;
  if (text) put(Characters(text), 0, PyUnicode_GET_LENGTH(text));
}

PyObject* Writer::finish() const {
  PyObject* text = hasFailed_ ? nullptr : hasten_str_blank(length_, widest_);
  for (int64_t i = 0; text && i < length_; ++i) hasten_str_put_char(text, i, points_[i]);
  return text;
}

} // namespace hasten::runtime
