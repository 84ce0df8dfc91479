// Builds a str whose length and width are not known beforehand.
#pragma once

#include "runtime/common/characters.h"

namespace hasten::runtime {

class Writer {
public:
  Writer() = default;
  Writer(const Writer&) = delete;
  ~Writer() { free(points_); }

  int64_t length() const { return length_; }
  void put(Py_UCS4 point, int64_t times = 1);
  void put(std::string_view ascii);
  void put(const Characters& text, int64_t start, int64_t end);
  /// Consumes `text`. Null stands for an error, which `finish` passes on.
  void take(PyObject* text);
  /// Null if anything has failed.
  PyObject* finish() const;

private:
  Py_UCS4* points_ = nullptr;
  int64_t length_ = 0, capacity_ = 0;
  Py_UCS4 widest_ = 0;
  bool hasFailed_ = false;
};

} // namespace hasten::runtime
