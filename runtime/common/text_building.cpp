// Making text out of other text: slices, concatenation, repetition and padding.
#include "runtime/common/characters.h"

#include <algorithm>

using namespace hasten::runtime;

namespace {

PyObject* concatenateAscii(PyObject* a, PyObject* b) {
  const int64_t first = PyUnicode_GET_LENGTH(a);
  PyObject* result = blankAscii(first + PyUnicode_GET_LENGTH(b));
  if (!result) return nullptr;
  copyBytes(asciiOf(result), asciiOf(a), first);
  copyBytes(asciiOf(result) + first, asciiOf(b), PyUnicode_GET_LENGTH(b));
  return result;
}

/// Consumes the only reference to `text`.
PyObject* extendAscii(PyObject* text, PyObject* tail) {
  const int64_t first = PyUnicode_GET_LENGTH(text);
  const int64_t length = first + PyUnicode_GET_LENGTH(tail);
  auto* longer = static_cast<PyObject*>(PyObject_Realloc(text, sizeof(PyASCIIObject) + length + 1));
  if (!longer) {
    Py_DECREF(text);
    return PyErr_NoMemory();
  }
  as<PyASCIIObject>(longer)->length = length;
  as<PyASCIIObject>(longer)->hash = -1;
  copyBytes(asciiOf(longer) + first, asciiOf(tail), length - first + 1);
  return longer;
}

void fill(PyObject* blank, int64_t at, int64_t count, int64_t codePoint) {
  for (int64_t i = 0; i < count; ++i) hasten_str_put_char(blank, at + i, codePoint);
}

} // namespace

SpareStrs hasten::runtime::spareStrs[kLongestSpare + 1];
PyObject* hasten::runtime::latin1Strs[256];

PyObject* hasten::runtime::boxNewChar(int64_t codePoint) {
  PyObject* text = PyUnicode_FromOrdinal(static_cast<int>(codePoint));
  if (codePoint <= 0xff) publish(latin1Strs[codePoint], Py_XNewRef(text));
  return text;
}

void hasten::runtime::putWide(PyObject* blank, int64_t at, PyObject* piece) {
  const Characters from(piece);
  const unsigned width = Characters(blank).width;
  uint8_t* to = writable(blank);
  if (width == from.width) return copyBytes(to + at * width, from.data, from.length * width);
  for (int64_t i = 0; i < from.length; ++i) PyUnicode_WRITE(width, to, at + i, from[i]);
}

PyObject* hasten_str_blank(int64_t length, int64_t widest) {
  return widest <= 0x7f ? blankAscii(length) : PyUnicode_New(length, std::min<int64_t>(widest, 0x10ffff));
}

PyObject* hasten_bytes_blank(int64_t length) { return PyBytes_FromStringAndSize(nullptr, length); }

PyObject* hasten_text_slice(PyObject* text, int64_t start, int64_t end) {
  const Characters source(text);
  const int64_t length = std::max<int64_t>(end - start, 0);
  const char* first = source.view().data() + start;
  if (length == source.length) return Py_NewRef(text);
  if (source.isAsciiStr) return makeAscii({first, size_t(length)});
  return source.isBytes ? PyBytes_FromStringAndSize(first, length)
                        : PyUnicode_Substring(text, start, start + length);
}

PyObject* hasten_text_stepped(PyObject* text, int64_t first, int64_t stride, int64_t count) {
  const Characters source(text);
  if (source.hasAsciiRules()) {
    PyObject* result = source.isBytes ? hasten_bytes_blank(count) : blankAscii(count);
    if (!result) return nullptr;
    uint8_t* to = writable(result);
    for (int64_t i = 0; i < count; ++i) to[i] = source.data[first + i * stride];
    return result;
  }
  int64_t widest = 0;
  for (int64_t i = 0; i < count; ++i) widest |= source[first + i * stride];
  PyObject* result = hasten_str_blank(count, widest);
  for (int64_t i = 0; result && i < count; ++i) hasten_str_put_char(result, i, source[first + i * stride]);
  return result;
}

PyObject* hasten_text_repeat(PyObject* text, int64_t times) {
  const Characters source(text);
  if (!source.isAsciiStr || times > kLongestSpare || source.length * times > kLongestSpare)
    return host::repeatText(text, times);
  PyObject* result = blankAscii(source.length * times);
  for (int64_t i = 0; result && i < times; ++i)
    copyBytes(asciiOf(result) + i * source.length, source.data, source.length);
  return result;
}

PyObject* hasten_str_append(PyObject* text, PyObject* tail) {
  if (!PyUnicode_IS_COMPACT_ASCII(text) || !PyUnicode_IS_COMPACT_ASCII(tail)) {
    PyUnicode_Append(&text, tail);
    return text;
  }
  if (PyUnicode_GET_LENGTH(tail) == 0) return text;
  if (PyUnicode_GET_LENGTH(text) > kLongestSpare && isOnlyReference(text) && isPlainAscii(text))
    return extendAscii(text, tail);
  PyObject* result = PyUnicode_GET_LENGTH(text) == 0 ? Py_NewRef(tail) : concatenateAscii(text, tail);
  if (dropReference(text) && !keepAsSpare(text)) finishDrop(text);
  return result;
}

PyObject* hasten_bytes_append(PyObject* data, PyObject* tail) {
  PyBytes_Concat(&data, tail);
  return data;
}

void hasten_text_unshare(PyObject** slot, PyObject* text, PyObject* tail) {
  if (*slot != text || text == tail || Py_REFCNT(text) != 2 || Characters(text).length <= kLongestSpare)
    return;
  if (PyObject* empty = hasten_text_slice(text, 0, 0)) Py_SETREF(*slot, empty);
}

PyObject* hasten_str_padded(PyObject* text, int64_t before, int64_t after, int64_t codePoint) {
  if (before + after == 0) return Py_NewRef(text);
  const int64_t length = PyUnicode_GET_LENGTH(text);
  PyObject* result = hasten_str_blank(before + length + after, hasten_str_widest(text) | codePoint);
  if (!result) return nullptr;
  fill(result, 0, before, codePoint);
  hasten_text_put(result, before, text);
  fill(result, before + length, after, codePoint);
  return result;
}

PyObject* hasten_op_join_strings(PyObject* const* parts, int64_t count) {
  static Name empty("");
  int64_t length = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (!PyUnicode_CheckExact(parts[i]) || !PyUnicode_IS_COMPACT_ASCII(parts[i]))
      return _PyUnicode_JoinArray(empty, parts, count);
    length += PyUnicode_GET_LENGTH(parts[i]);
  }
  PyObject* result = blankAscii(length);
  if (!result) return nullptr;
  uint8_t* to = asciiOf(result);
  for (int64_t i = 0; i < count; to += PyUnicode_GET_LENGTH(parts[i++]))
    copyBytes(to, asciiOf(parts[i]), PyUnicode_GET_LENGTH(parts[i]));
  return result;
}
