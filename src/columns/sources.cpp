#include "columns/sources.h"

namespace hasten::columns {
namespace {

// These two are the C data interface's as well.
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t childCount;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* privateData;
};

struct ArrowArrayStream {
  int (*getSchema)(ArrowArrayStream*, ArrowSchema*);
  int (*getNext)(ArrowArrayStream*, ArrowArray*);
  const char* (*getLastError)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* privateData;
};

template <class T>
T* contentOf(const Handle& capsule, const char* name) {
  void* content = PyCapsule_GetPointer(capsule.get(), name);
  return content ? static_cast<T*>(content) : throw Raised();
}

std::optional<Type> typeOfSchema(const ArrowSchema& schema) {
  // An extension type has metadata, and the format of its storage.
  if (schema.metadata || schema.dictionary) return std::nullopt;
  const std::string_view format = schema.format;
  if (format == "b") return Type::Bits;
  if (format == "i" || format == "l") return format == "i" ? Type::Int32 : Type::Int64;
  if (format == "f" || format == "g") return format == "f" ? Type::Float32 : Type::Float64;
  return std::nullopt;
}

Type typeOfBuffer(std::string_view format, Py_ssize_t size) {
  if (format == "?") return Type::Bool;
  if (format == "f" || format == "d") return format == "f" ? Type::Float32 : Type::Float64;
  if (format != "i" && format != "l" && format != "q") throw Miss();
  return size == 4 ? Type::Int32 : Type::Int64;
}

} // namespace

Loans::~Loans() {
  for (ArrowArray& chunk : chunks_)
    if (chunk.release) chunk.release(&chunk);
}

Source Loans::ofBuffer(const Handle& array) {
  const BufferView& view = views_.emplace_back(array, PyBUF_RECORDS_RO);
  if (view->ndim != 1) throw Miss();
  return {typeOfBuffer(view->format, view->itemsize), {{view->buf, 0, view->shape[0]}}, view->strides[0]};
}

std::pair<Source, std::optional<Source>> Loans::ofArrow(const Handle& array, bool isChunked) {
  const size_t first = chunks_.size();
  std::optional<Type> type;
  if (isChunked) {
    const Handle capsule = array.call("__arrow_c_stream__", "()");
    auto* stream = contentOf<ArrowArrayStream>(capsule, "arrow_array_stream");
    ArrowSchema schema{};
    if (stream->getSchema(stream, &schema) != 0) throw Miss();
    type = typeOfSchema(schema);
    schema.release(&schema);
    while (type) {
      if (stream->getNext(stream, &chunks_.emplace_back()) != 0) throw Miss();
      if (!chunks_.back().release) break;
    }
  } else {
    const Handle capsules = array.call("__arrow_c_array__", "()");
    type = typeOfSchema(*contentOf<ArrowSchema>(capsules[0], "arrow_schema"));
    auto* exported = contentOf<ArrowArray>(capsules[1], "arrow_array");
    chunks_.push_back(*exported);
    exported->release = nullptr;
  }
  if (!type) throw Miss();
  Source values{*type, {}, static_cast<int64_t>(bytesOf(*type, 1))};
  Source validity{Type::Bits, {}, 0};
  bool hasNulls = false;
  for (size_t i = first; i < chunks_.size(); ++i) {
    const ArrowArray& chunk = chunks_[i];
    if (!chunk.release || chunk.length == 0) continue;
    const void* valid = chunk.nullCount == 0 ? nullptr : chunk.buffers[0];
    hasNulls |= valid != nullptr;
    values.pieces.push_back({chunk.buffers[1], chunk.offset, chunk.length});
    validity.pieces.push_back({valid, chunk.offset, chunk.length});
  }
  return {std::move(values), hasNulls ? std::optional(std::move(validity)) : std::nullopt};
}

void* Loans::writable(const Handle& buffer, size_t size) {
  const BufferView& view = views_.emplace_back(buffer, PyBUF_WRITABLE);
  return std::cmp_greater_equal(view->len, size) ? view->buf : throw Miss();
}

int64_t lengthOf(const Source& source) {
  int64_t length = 0;
  for (const Source::Piece& piece : source.pieces) length += piece.length;
  return length;
}

} // namespace hasten::columns
