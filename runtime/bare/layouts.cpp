// Between the streams and the values that firmware sees, and calls of the host.
#include "runtime/bare.h"
#include "runtime/bare/device_words.h"
#include "runtime/bare/stream.h"
#include "runtime/bare/tags.h"
#include "runtime/libc/text_api.h"

#include <algorithm>

using namespace hasten;
using namespace hasten::runtime;

namespace {

/// Memory that lasts until hasten_release_layouts.
class Scratch {
public:
  /// Null if there is none, with nothing raised.
  char* take(size_t size) {
    size = (size + sizeof(Extra) - 1) / sizeof(Extra) * sizeof(Extra);
    if (size <= sizeof ownRoom_ - used_) return ownRoom_ + std::exchange(used_, used_ + size);
    auto* extra = static_cast<Extra*>(malloc(sizeof(Extra) + size));
    if (!extra) return nullptr;
    extra->next = std::exchange(extras_, extra);
    return reinterpret_cast<char*>(extra + 1);
  }

  void release() {
    while (extras_) free(std::exchange(extras_, extras_->next));
    used_ = 0;
  }

private:
  struct alignas(16) Extra {
    Extra* next;
  };

  Extra* extras_;
  size_t used_;
  alignas(Extra) char ownRoom_[2048];
};
Scratch scratch;

char* takeScratch(size_t size) {
  char* room = scratch.take(size);
  return room ? room : raiseNoMemory();
}

tags::Layout deviceLayout(const char* tag) { return tags::layoutOf(tag, wordSize()); }

/// Stops at the first for which `visit(tag, offset)` is false.
bool forEachField(const char* tuple, auto visit) {
  tags::Layout whole;
  const char* field = tuple + 2;
  for (unsigned left = tags::countOf(tuple); left > 0; --left, field = tags::skip(field))
    if (!visit(field, whole.append(deviceLayout(field)))) return false;
  return true;
}

/// Lays out the values of the outgoing stream, and leaves that empty. What fails has raised MemoryError.
class Unpacker {
public:
  Unpacker() : next_(outgoing.contents()) {}
  Unpacker(const Unpacker&) = delete;
  ~Unpacker() { outgoing.clear(); }

  explicit operator bool() const { return next_; }

  /// An array of them.
  char* values(const char* tag, size_t count) {
    const size_t stride = deviceLayout(tag).size;
    char* array = takeScratch(stride * count);
    if (!array) return nullptr;
    if (tags::scalarSize(*tag) != 0) return copyTo(array, stride * count), array;
    for (size_t i = 0; i < count; ++i)
      if (!fill(tag, array + i * stride)) return nullptr;
    return array;
  }

private:
  void copyTo(void* place, size_t size) { memcpy(place, std::exchange(next_, next_ + size), size); }

  size_t readCount() {
    uint32_t count;
    return copyTo(&count, sizeof count), count;
  }

  /// A pointer to elements, and their extents.
  bool fillArray(const char* element, unsigned rank, char* place) {
    size_t count = 1;
    for (unsigned axis = 1; axis <= rank; ++axis) {
      const size_t extent = readCount();
      setWord(place, axis, extent);
      count *= extent;
    }
    const char* elements = values(element, count);
    return setPointer(place, 0, elements), elements;
  }

  bool fill(const char* tag, char* place) {
    switch (*tag) {
    case 's': return fillArray("b", 1, place);
    case 'a': return fillArray(tag + 2, tags::countOf(tag), place);
    case 'l': {
      char* header = takeScratch(sizeof(HastenSlice));
      return setPointer(place, 0, header), header && fillArray(tag + 1, 1, header);
    }
    case 't':
      return forEachField(tag, [&](const char* field, size_t offset) { return fill(field, place + offset); });
    default: return copyTo(place, tags::scalarSize(*tag)), true;
    }
  }

  const char* next_;
};

void pack(const char* tag, const char* place);

void packArray(const char* element, unsigned rank, const char* place) {
  size_t count = 1;
  for (unsigned axis = 1; axis <= rank; ++axis) {
    const auto extent = uint32_t(wordAt(place, axis));
    incoming.append(&extent, sizeof extent);
    count *= extent;
  }
  const size_t stride = deviceLayout(element).size;
  if (tags::scalarSize(*element) != 0) return incoming.append(pointerAt(place), stride * count);
  for (size_t i = 0; i < count; ++i) pack(element, pointerAt(place) + i * stride);
}

void pack(const char* tag, const char* place) {
  switch (*tag) {
  case 'n': return;
  case 's': return packArray("b", 1, place);
  case 'a': return packArray(tag + 2, tags::countOf(tag), place);
  case 'l': return packArray(tag + 1, 1, pointerAt(place));
  case 't':
    forEachField(tag, [&](const char* field, size_t offset) { return pack(field, place + offset), true; });
    return;
  default: return incoming.append(place, tags::scalarSize(*tag));
  }
}

int32_t readBack(const char* tag, const char* place) {
  incoming.clear();
  pack(tag, place);
  nextToRead = incoming.contents();
  return nextToRead ? 0 : -1;
}

/// Firmware's array of pointers to the values before `end`.
void** layOutArguments(const char* tag, const char* end) {
  Unpacker unpacker;
  // A value has at least one byte of the tag.
  char* pointers = unpacker ? takeScratch((end - tag) * wordSize()) : nullptr;
  for (size_t index = 0; pointers && tag != end; tag = tags::skip(tag)) {
    const char* value = unpacker.values(tag, 1);
    if (!value) return nullptr;
    setPointer(pointers, index++, value);
  }
  return reinterpret_cast<void**>(pointers);
}

int32_t receive(const char* tag, char* result) {
  for (char* buffer = result;;) {
    const uint32_t size = rpc_recv(buffer);
    if (hasten_check_device() < 0) return -1;
    if (size == 0) return readBack(tag, result);
    // The protocol has no way to turn down the rest of an answer.
    const LastResort lastResort;
    if (!(buffer = scratch.take(size))) hasten_no_memory();
  }
}

int32_t callHost(int32_t service, std::string_view tag, bool isAsync) {
  // The count of a tuple may be the byte of a colon.
  const char* colon = tag.data();
  while (*colon && *colon != ':') colon = tags::skip(colon);
  void** arguments = layOutArguments(tag.data(), colon);
  if (!arguments) return -1;
  if (isAsync) return rpc_send_async(service, DeviceSlice(tag).get(), arguments), hasten_check_device();

  const char* resultTag = colon + 1;
  char* result = nullptr;
  if (*resultTag != 'n' && !(result = takeScratch(deviceLayout(resultTag).size))) return -1;
  rpc_send(service, DeviceSlice(tag).get(), arguments);
  return hasten_check_device() < 0 ? -1 : receive(resultTag, result);
}

int64_t addressOrFailure(const char* place) { return place ? reinterpret_cast<intptr_t>(place) : -1; }

} // namespace

int32_t hasten_call_host(int64_t service, PyObject* tag, bool isAsync) {
  const int32_t status =
      callHost(int32_t(service), {PyBytes_AS_STRING(tag), size_t(PyBytes_GET_SIZE(tag))}, isAsync);
  scratch.release();
  return status;
}

int64_t hasten_lay_out(PyObject* tag) {
  Unpacker unpacker;
  return addressOrFailure(unpacker ? unpacker.values(PyBytes_AS_STRING(tag), 1) : nullptr);
}

int64_t hasten_room_for(PyObject* tag) {
  const size_t size = deviceLayout(PyBytes_AS_STRING(tag)).size;
  char* room = takeScratch(size);
  // Firmware that raises leaves it as it is.
  if (room) memset(room, 0, size);
  return addressOrFailure(room);
}

int32_t hasten_read_back(PyObject* tag, int64_t address) {
  return readBack(PyBytes_AS_STRING(tag), reinterpret_cast<const char*>(address));
}

void hasten_release_layouts() { scratch.release(); }
