// Borrows the memory of NumPy's arrays and of Arrow's.
#pragma once

#include "columns/handle.h"

#include <deque>
#include <optional>

namespace hasten::columns {

/// An array, as Arrow's C data interface defines it.
struct ArrowArray {
  int64_t length;
  int64_t nullCount;
  int64_t offset;
  int64_t bufferCount;
  int64_t childCount;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* privateData;
};

/// What it gives stays valid for as long as it lives.
class Loans {
public:
  Loans() = default;
  Loans(const Loans&) = delete;
  ~Loans();

  Source ofBuffer(const Handle& array);
  /// The values of an Array or a ChunkedArray, and which are valid unless all are.
  std::pair<Source, std::optional<Source>> ofArrow(const Handle& array, bool isChunked);
  void* writable(const Handle& buffer, size_t size);

private:
  std::deque<BufferView> views_;
  std::deque<ArrowArray> chunks_;
};

int64_t lengthOf(const Source& source);

} // namespace hasten::columns
