// Builds a str whose length and width are not known beforehand.
#pragma once

#include "runtime/common/characters.h"

namespace hasten::runtime {

class Writer {
public:
  Writer() = default;
  Writer(const Writer&) = delete;
  ~Writer() { free(allocated()); }

  int64_t length() const { return length_; }
  void put(Py_UCS4 point, int64_t times = 1);
  void put(std::string_view ascii);
  void put(const Characters& text, int64_t start, int64_t end);
  /// Consumes `text`. Null stands for an error, which `finish` passes on.
  void take(PyObject* text);
  /// Null if anything has failed.
  PyObject* finish() const;

private:
  Py_UCS4* allocated() const { return points_ == ownRoom_ ? nullptr : points_; }

  /// As many as fit a cell of a kernel's `critical` block, where nothing larger can be allocated.
  static constexpr int64_t kOwnCapacity = 96;
  Py_UCS4 ownRoom_[kOwnCapacity];
  Py_UCS4* points_ = ownRoom_;
  int64_t length_ = 0, capacity_ = kOwnCapacity;
  Py_UCS4 widest_ = 0;
  bool hasFailed_ = false;
};

} // namespace hasten::runtime
