// The vocabulary's input, through a buffer of its own. python/hasten/vocabulary/standard_input.py is its
// twin.
#include "runtime/common/characters.h"
#include "runtime/libc/os_errors.h"
#include "runtime/standalone.h"

#include <algorithm>
#include <cerrno>
#include <unistd.h>

using namespace hasten::runtime;

namespace {

/// What has been read and not yet used is from `first` to `last`.
char* pending;
size_t first, last, room;

bool isBlank(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/// 0 at the end of the input, and below 0 with an error.
int64_t readMore() {
  constexpr size_t kChunk = 1 << 16;
  // Whoever writes the input may be waiting for a prompt.
  if (hasten_flush_stream(1) < 0) return -1;
  if (first != 0) memmove(pending, pending + first, last - first);
  last -= std::exchange(first, 0);
  if (room - last < kChunk) {
    void* larger = realloc(pending, 2 * room + kChunk);
    if (!larger) return raiseNoMemory(), -1;
    pending = static_cast<char*>(larger), room = 2 * room + kChunk;
  }
  const int64_t count = read(0, pending + last, kChunk);
  if (count < 0) return raiseOsError(errno), -1;
  return last += count, count;
}

/// How many bytes come before the first that ends the run, or before the end. Below 0 with an error.
int64_t lengthOfRun(auto endsRun) {
  for (size_t length = 0;;) {
    while (first + length < last && !endsRun(pending[first + length])) ++length;
    const int64_t more = first + length < last ? 0 : readMore();
    if (more <= 0) return more < 0 ? -1 : int64_t(length);
  }
}

PyObject* take(int64_t length) {
  return length < 0 ? nullptr
                    : PyBytes_FromStringAndSize(pending + std::exchange(first, first + length), length);
}

} // namespace

int32_t hasten_scan_has_token() {
  const int64_t blanks = lengthOfRun([](char byte) { return !isBlank(byte); });
  return blanks < 0 ? -1 : (first += blanks) < last;
}

PyObject* hasten_scan_token() { return take(lengthOfRun(isBlank)); }

PyObject* hasten_scan_line() {
  const int64_t length = lengthOfRun([](char byte) { return byte == '\n'; });
  return take(length < 0 ? -1 : int64_t(std::min<size_t>(length + 1, last - first)));
}
