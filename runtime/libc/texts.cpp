// Making and comparing text of any width.
#include "runtime/libc/writer.h"

using namespace hasten::runtime;

namespace {

PyObject* newText(ObjectKind kind, int64_t length, unsigned width) {
  if (length > INT64_MAX / 8) return raiseNoMemory();
  PyObject* text = allocate(kind, sizeof(PyASCIIObject) + (length + 1) * width);
  if (!text) return nullptr;
  text->width = width;
  *as<PyASCIIObject>(text) = {*text, length, -1};
  PyUnicode_WRITE(width, PyBytes_AS_STRING(text), length, 0);
  return text;
}

/// For pieces of `like`, or with `widest`.
PyObject* blankLike(PyObject* like, int64_t length, Py_UCS4 widest) {
  return PyBytes_CheckExact(like) ? hasten_bytes_blank(length) : hasten_str_blank(length, widest);
}

PyObject* joined(PyObject* const* parts, int64_t count) {
  int64_t length = 0;
  Py_UCS4 widest = 0;
  for (PyObject* part : std::span(parts, count))
    length += PyUnicode_GET_LENGTH(part), widest |= PyUnicode_MAX_CHAR_VALUE(part);
  PyObject* whole = blankLike(parts[0], length, widest);
  for (int64_t i = 0, at = 0; whole && i < count; at += PyUnicode_GET_LENGTH(parts[i++]))
    putWide(whole, at, parts[i]);
  return whole;
}

} // namespace

PyObject* PyBytes_FromStringAndSize(const char* data, int64_t size) {
  PyObject* bytes = newText(ObjectKind::Bytes, size, 1);
  if (bytes && data) memcpy(PyBytes_AS_STRING(bytes), data, size);
  return bytes;
}

PyObject* PyUnicode_New(int64_t length, Py_UCS4 widest) {
  PyObject* text = newText(ObjectKind::Str, length,
                           widest <= 0xff || length == 0 ? 1
                           : widest <= 0xffff            ? 2
                                                         : 4);
  if (text) text->isAscii = widest <= 0x7f || length == 0;
  return text;
}

PyObject* PyUnicode_FromOrdinal(int point) {
  PyObject* text = PyUnicode_New(1, point);
  if (text) hasten_str_put_char(text, 0, point);
  return text;
}

PyObject* PyUnicode_Substring(PyObject* text, int64_t start, int64_t end) {
  return hasten_text_stepped(text, start, 1, end - start);
}

void PyUnicode_Append(PyObject** text, PyObject* tail) {
  PyObject* const both[] = {*text, tail};
  Py_SETREF(*text, joined(both, 2));
}

void PyBytes_Concat(PyObject** data, PyObject* tail) { PyUnicode_Append(data, tail); }

// Its one caller has no separator.
PyObject* _PyUnicode_JoinArray(PyObject*, PyObject* const* parts, int64_t count) {
  return joined(parts, count);
}

PyObject* host::repeatText(PyObject* text, int64_t times) {
  const int64_t length = PyUnicode_GET_LENGTH(text);
  if (length == 0 || times < 0) times = 0;
  if (times > 0 && length > INT64_MAX / times)
    return raise(Error::OverflowError,
                 PyBytes_CheckExact(text) ? "repeated bytes are too long" : "repeated string is too long");
  PyObject* whole = blankLike(text, length * times, PyUnicode_MAX_CHAR_VALUE(text));
  for (int64_t i = 0; whole && i < times; ++i) putWide(whole, i * length, text);
  return whole;
}

PyObject* PyUnicode_Replace(PyObject* text, PyObject* old, PyObject* replacement, int64_t most) {
  const Characters source(text), added(replacement);
  const int64_t removed = PyUnicode_GET_LENGTH(old);
  Writer result;
  int64_t done = 0;
  for (int64_t from = 0; most-- != 0;) {
    const int64_t found = hasten_text_find(text, old, from, source.length);
    if (found < 0) break;
    result.put(source, done, found);
    result.put(added, 0, added.length);
    done = found + removed;
    from = done + (removed == 0);
  }
  if (done == 0 && result.length() == 0 && !hasten_error_pending()) return Py_NewRef(text);
  result.put(source, done, source.length);
  return result.finish();
}

int64_t PyUnicode_Compare(PyObject* a, PyObject* b) {
  const Characters left(a), right(b);
  for (int64_t i = 0; i < left.length && i < right.length; ++i)
    if (left[i] != right[i]) return left[i] < right[i] ? -1 : 1;
  return (left.length > right.length) - (left.length < right.length);
}

// Its one caller goes forward.
int64_t PyUnicode_FindChar(PyObject* object, Py_UCS4 point, int64_t start, int64_t end, int) {
  for (const Characters text(object); start < end; ++start)
    if (text[start] == point) return start;
  return -1;
}
