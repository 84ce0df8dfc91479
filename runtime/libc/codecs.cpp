// UTF-8, ASCII and Latin-1.
#include "runtime/libc/codecs.h"

#include "runtime/core/tagged.h"
#include "runtime/exception_members.h"
#include "runtime/libc/writer.h"

#include <algorithm>
#include <cstdio>

using namespace hasten::runtime;

namespace {

bool isSurrogate(Py_UCS4 point) { return point - 0xd800 < 0x800; }
bool isEscapedByte(Py_UCS4 point) { return point - 0xdc80 < 0x80; }

/// Gives the error that has just been raised its true arguments, and keeps its message as its text.
[[gnu::cold]] std::nullptr_t describeError(const char* codec, PyObject* subject, int64_t start, int64_t end,
                                           const char* reason) {
  const Ref error(hasten_op_catch());
  // Its `str` would link the showing of every object into each kernel.
  TupleObject& given = *as<ExceptionObject>(error)->arguments;
  const Ref message(subject && given.length == 1 ? newReference(*given.begin()) : nullptr);
  const Ref name(makeAscii(codec)), why(makeAscii(reason));
  const Ref first(hasten_box_int(tagSmall(start))), last(hasten_box_int(tagSmall(end)));
  PyObject* const items[] = {name, subject, first, last, why};
  const Ref arguments(message && name && why && first && last ? hasten_op_make_tuple(items, 5) : nullptr);
  if (!arguments || isInstance(error, Error::MemoryError)) return raiseNoMemory();
  hasten_set_exception_arguments(error, arguments);
  hasten_set_exception_text(error, message);
  return hasten_op_reraise(error), nullptr;
}

/// For the run of characters from `start` that `isRefused`.
std::nullptr_t refuseToEncode(const char* codec, PyObject* object, int64_t start, const char* reason,
                              auto isRefused) {
  const Characters text(object);
  int64_t last = start;
  while (last + 1 < text.length && isRefused(text[last + 1])) ++last;
  if (last == start)
    raise(Error::UnicodeEncodeError, "'%s' codec can't encode character '%s' in position %ld: %s", codec,
          Escape(text[start]).text, start, reason);
  else
    raise(Error::UnicodeEncodeError, "'%s' codec can't encode characters in position %ld-%ld: %s", codec,
          start, last, reason);
  return describeError(codec, object, start, last + 1, reason);
}

std::nullptr_t refuseToDecode(const char* codec, const char* data, int64_t size, int64_t start, int64_t end,
                              const char* reason) {
  const Ref subject(PyBytes_FromStringAndSize(data, size));
  if (end == start + 1)
    raise(Error::UnicodeDecodeError, "'%s' codec can't decode byte 0x%02x in position %ld: %s", codec,
          unsigned{uint8_t(data[start])}, start, reason);
  else
    raise(Error::UnicodeDecodeError, "'%s' codec can't decode bytes in position %ld-%ld: %s", codec, start,
          end - 1, reason);
  return describeError(codec, subject, start, end, reason);
}

PyObject* encodeBelow(PyObject* object, Py_UCS4 limit, const char* codec, const char* reason) {
  const Characters text(object);
  const auto isRefused = [&](Py_UCS4 point) { return point >= limit; };
  for (int64_t i = 0; i < text.length; ++i)
    if (isRefused(text[i])) return refuseToEncode(codec, object, i, reason, isRefused);
  return PyBytes_FromStringAndSize(text.view().data(), text.length);
}

/// Gives the count of bytes, at most 6.
int encodeOne(Py_UCS4 point, Surrogates surrogates, char* to) {
  if (point < 0x80 || (surrogates == Surrogates::Unescape && isEscapedByte(point)))
    return *to = char(point), 1;
  if (isSurrogate(point)) return memcpy(to, Escape(point).text, 6), 6;
  const int count = point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  for (int i = count - 1; i > 0; --i, point >>= 6) to[i] = char(0x80 | (point & 0x3f));
  *to = char(0xff00 >> count | point);
  return count;
}

struct Decoded {
  Py_UCS4 point;
  /// Of the character, or of what is wrong.
  int size;
  const char* problem;
};

Decoded decodeOne(const uint8_t* data, int64_t available, bool passesSurrogates) {
  const uint8_t lead = data[0];
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xc2 || lead > 0xf4) return {0, 1, "invalid start byte"};
  const int size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  Py_UCS4 point = lead & (0x7f >> size);
  for (int i = 1; i < size; ++i) {
    if (i == available) return {0, i, "unexpected end of data"};
    const uint8_t lowest = i == 1 && lead == 0xe0 ? 0xa0 : i == 1 && lead == 0xf0 ? 0x90 : 0x80;
    const uint8_t highest = i == 1 && lead == 0xed && !passesSurrogates ? 0x9f
                            : i == 1 && lead == 0xf4                    ? 0x8f
                                                                        : 0xbf;
    if (data[i] < lowest || data[i] > highest) return {0, i, "invalid continuation byte"};
    point = point << 6 | (data[i] & 0x3f);
  }
  return {point, size};
}

int64_t asciiPrefix(const char* data, int64_t size) {
  return std::find_if(data, data + size, [](char byte) { return byte & 0x80; }) - data;
}

} // namespace

Escape::Escape(uint32_t point) {
  snprintf(text, sizeof text, point <= 0xff ? "\\x%02x" : point <= 0xffff ? "\\u%04x" : "\\U%08x", point);
}

PyObject* hasten::runtime::encodeUtf8(PyObject* object, Surrogates surrogates) {
  const Characters text(object);
  if (text.isAsciiStr) return PyBytes_FromStringAndSize(text.view().data(), text.length);
  const auto isRefused = [&](Py_UCS4 point) {
    return isSurrogate(point) && surrogates != Surrogates::Backslash &&
           !(surrogates == Surrogates::Unescape && isEscapedByte(point));
  };
  int64_t size = 0;
  for (int64_t i = 0; i < text.length; ++i) {
    if (isRefused(text[i])) return refuseToEncode("utf-8", object, i, "surrogates not allowed", isSurrogate);
    char unused[6];
    size += encodeOne(text[i], surrogates, unused);
  }
  PyObject* bytes = hasten_bytes_blank(size);
  for (int64_t i = 0, at = 0; bytes && i < text.length; ++i)
    at += encodeOne(text[i], surrogates, PyBytes_AS_STRING(bytes) + at);
  return bytes;
}

PyObject* PyUnicode_AsUTF8String(PyObject* text) { return encodeUtf8(text, Surrogates::Refuse); }

PyObject* PyUnicode_AsASCIIString(PyObject* text) {
  return encodeBelow(text, 0x80, "ascii", "ordinal not in range(128)");
}

PyObject* PyUnicode_AsLatin1String(PyObject* text) {
  return encodeBelow(text, 0x100, "latin-1", "ordinal not in range(256)");
}

PyObject* PyUnicode_DecodeLatin1(const char* data, int64_t size, const char*) {
  PyObject* text = hasten_str_blank(size, asciiPrefix(data, size) == size ? 0x7f : 0xff);
  if (text) copyBytes(writable(text), data, size);
  return text;
}

PyObject* PyUnicode_DecodeASCII(const char* data, int64_t size, const char*) {
  const int64_t good = asciiPrefix(data, size);
  if (good == size) return PyUnicode_DecodeLatin1(data, size, nullptr);
  return refuseToDecode("ascii", data, size, good, good + 1, "ordinal not in range(128)");
}

PyObject* PyUnicode_DecodeUTF8(const char* data, int64_t size, const char* errors) {
  if (asciiPrefix(data, size) == size) return PyUnicode_DecodeLatin1(data, size, nullptr);
  const auto* bytes = reinterpret_cast<const uint8_t*>(data);
  const bool passesSurrogates = errors && std::string_view(errors) == "surrogatepass";
  Writer text;
  for (int64_t at = 0; at < size;) {
    const auto [point, taken, problem] = decodeOne(bytes + at, size - at, passesSurrogates);
    if (problem && !errors) return refuseToDecode("utf-8", data, size, at, at + taken, problem);
    text.put(problem ? 0xdc00 + bytes[at] : point);
    at += problem ? 1 : taken;
  }
  return text.finish();
}
