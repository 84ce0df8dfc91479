// Reading and filling exact str and bytes objects in place.
#include "runtime/common/characters.h"

using namespace hasten::runtime;

bool hasten_is_str(PyObject* object) { return PyUnicode_CheckExact(object) && hasCharacters(object); }
bool hasten_is_char(PyObject* object) { return hasten_is_str(object) && PyUnicode_GET_LENGTH(object) == 1; }
bool hasten_is_bytes(PyObject* object) { return PyBytes_CheckExact(object); }

PyObject* hasten_box_char(int64_t codePoint) {
  if (PyObject* text = codePoint <= 0xff ? observe(latin1Strs[codePoint]) : nullptr) [[likely]]
    return Py_NewRef(text);
  return boxNewChar(codePoint);
}

int64_t hasten_unbox_char(PyObject* object) { return hasten_str_at(object, 0); }

int64_t hasten_str_length(PyObject* text) { return PyUnicode_GET_LENGTH(text); }

int64_t hasten_str_at(PyObject* text, int64_t index) {
  const void* characters = charactersOf(text);
  const unsigned kind = PyUnicode_KIND(text);
  if (kind == PyUnicode_1BYTE_KIND) [[likely]]
    return static_cast<const Py_UCS1*>(characters)[index];
  if (kind == PyUnicode_2BYTE_KIND) return static_cast<const Py_UCS2*>(characters)[index];
  return static_cast<const Py_UCS4*>(characters)[index];
}

bool hasten_str_equal(PyObject* a, PyObject* b) {
  if (a == b) return true;
  // A str always has the narrowest kind that holds it.
  const size_t length = PyUnicode_GET_LENGTH(a);
  if (length != size_t(PyUnicode_GET_LENGTH(b))) return false;
  // Even an empty str has a first byte.
  const auto* left = static_cast<const char*>(charactersOf(a));
  const auto* right = static_cast<const char*>(charactersOf(b));
  return *left == *right && PyUnicode_KIND(a) == PyUnicode_KIND(b) &&
         memcmp(left, right, length * PyUnicode_KIND(a)) == 0;
}

bool hasten_str_has_char(PyObject* text, int64_t codePoint) {
  const Py_ssize_t length = PyUnicode_GET_LENGTH(text);
  if (PyUnicode_KIND(text) == PyUnicode_1BYTE_KIND) [[likely]]
    return codePoint <= 0xff && memchr(charactersOf(text), static_cast<int>(codePoint), length);
  return PyUnicode_FindChar(text, static_cast<Py_UCS4>(codePoint), 0, length, 1) >= 0;
}

int64_t hasten_str_widest(PyObject* text) { return PyUnicode_MAX_CHAR_VALUE(text); }

void hasten_text_put(PyObject* blank, int64_t at, PyObject* piece) {
  // What goes into an ASCII str is ASCII.
  if (PyUnicode_CheckExact(blank) && PyUnicode_IS_ASCII(blank)) [[likely]]
    return copyBytes(asciiOf(blank) + at, charactersOf(piece), PyUnicode_GET_LENGTH(piece));
  putWide(blank, at, piece);
}

void hasten_str_put_char(PyObject* blank, int64_t at, int64_t codePoint) {
  PyUnicode_WRITE(PyUnicode_KIND(blank), const_cast<void*>(charactersOf(blank)), at, codePoint);
}

int64_t hasten_bytes_length(PyObject* bytes) { return PyBytes_GET_SIZE(bytes); }

int64_t hasten_bytes_at(PyObject* bytes, int64_t index) {
  return static_cast<unsigned char>(PyBytes_AS_STRING(bytes)[index]);
}
