// The standard streams, through the C library's buffers. They are UTF-8, as under `python -X utf8`.
#include "runtime/libc/codecs.h"

#include "runtime/common/characters.h"
#include "runtime/libc/os_errors.h"

#include <cerrno>
#include <cstdio>

using namespace hasten::runtime;

namespace {

int32_t raiseFromErrno() { return raiseOsError(errno), -1; }

FILE* fileOf(int64_t stream) { return stream == 2 ? stderr : stdout; }

/// Consumes `text`, which may be null.
int32_t print(PyObject* text, PyObject* after) {
  const Ref owner(text);
  if (!text || hasten_write_stream(1, text) < 0) return -1;
  return after == Py_None ? 0 : hasten_write_stream(1, after);
}

} // namespace

int32_t hasten_write_stream(int64_t stream, PyObject* text) {
  const Surrogates surrogates = stream == 2 ? Surrogates::Backslash : Surrogates::Unescape;
  const Ref encoded(Characters(text).hasAsciiRules() ? newReference(text) : encodeUtf8(text, surrogates));
  if (!encoded) return -1;
  const std::string_view bytes = Characters(encoded).view();
  return fwrite_unlocked(bytes.data(), 1, bytes.size(), fileOf(stream)) == bytes.size() ? 0
                                                                                        : raiseFromErrno();
}

int32_t hasten_flush_stream(int64_t stream) { return fflush(fileOf(stream)) == 0 ? 0 : raiseFromErrno(); }

PyObject* hasten_read_input(bool oneLine, bool binary) {
  static char* buffer;
  static size_t capacity;
  size_t size = 0;
  if (oneLine) {
    size = std::max<ssize_t>(getline(&buffer, &capacity, stdin), 0);
  } else {
    do {
      if (size == capacity) {
        void* larger = realloc(buffer, 2 * capacity + BUFSIZ);
        if (!larger) return raiseNoMemory();
        buffer = static_cast<char*>(larger), capacity = 2 * capacity + BUFSIZ;
      }
      size += fread_unlocked(buffer + size, 1, capacity - size, stdin);
    } while (size == capacity);
  }
  const bool hasFailed = ferror(stdin) != 0;
  // A terminal can give more after an end of file.
  clearerr(stdin);
  if (hasFailed) return raiseFromErrno(), nullptr;
  return binary ? PyBytes_FromStringAndSize(buffer, int64_t(size))
                : PyUnicode_DecodeUTF8(buffer, int64_t(size), "surrogateescape");
}

// Nothing can replace `sys.stdout` here.
PyObject* hasten_standard_output() { return none(); }

int32_t hasten_print_int(PyObject*, HastenInt value, PyObject* after) {
  return print(hasten_int_to_str(value), after);
}
int32_t hasten_print_float(PyObject*, double value, PyObject* after) {
  return print(hasten_float_to_str(value), after);
}
int32_t hasten_print_str(PyObject*, PyObject* value, PyObject* after) {
  return print(newReference(value), after);
}
