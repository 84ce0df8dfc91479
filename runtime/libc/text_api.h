// The part of CPython's API that runtime/common uses, with the same meanings.
#pragma once

#include "runtime/libc/errors.h"
#include "runtime/libc/unicode.h"

#include <cstring>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
using Py_UCS1 = uint8_t;
using Py_UCS2 = uint16_t;
using Py_UCS4 = uint32_t;
using Py_ssize_t = int64_t;
using Py_hash_t = int64_t;

/// Any str or bytes. Its characters follow it, and then a zero.
struct PyASCIIObject {
  PyObject base;
  int64_t length;
  int64_t hash;
};

#define Py_None (&_Py_NoneStruct)
#define PyExc_ValueError hasten::runtime::classOf(hasten::runtime::Error::ValueError)
constexpr unsigned PyUnicode_1BYTE_KIND = 1, PyUnicode_2BYTE_KIND = 2;

inline PyObject* Py_NewRef(PyObject* object) { return hasten::runtime::newReference(object); }
inline PyObject* Py_XNewRef(PyObject* object) { return object ? Py_NewRef(object) : nullptr; }
inline void Py_DECREF(PyObject* object) { hasten_release_object(object); }
inline void Py_SETREF(PyObject*& place, PyObject* owned) { Py_DECREF(std::exchange(place, owned)); }
inline int64_t Py_REFCNT(PyObject* object) { return object->ob_refcnt; }
inline void* PyObject_Realloc(void* block, size_t size) { return realloc(block, size); }
inline PyObject* PyErr_NoMemory() { return hasten::runtime::raiseNoMemory(); }
inline void PyErr_Clear() { hasten_release_object(hasten_op_catch()); }

inline bool PyUnicode_CheckExact(PyObject* object) { return object->kind == ObjectKind::Str; }
inline int64_t PyUnicode_GET_LENGTH(PyObject* text) {
  return hasten::runtime::as<PyASCIIObject>(text)->length;
}
inline unsigned PyUnicode_KIND(PyObject* text) { return text->width; }
inline bool PyUnicode_IS_ASCII(PyObject* text) { return text->isAscii; }
inline bool PyUnicode_IS_COMPACT_ASCII(PyObject* text) { return text->isAscii; }

inline Py_UCS4 PyUnicode_MAX_CHAR_VALUE(PyObject* text) {
  return text->isAscii ? 0x7f : text->width == 1 ? 0xff : text->width == 2 ? 0xffff : 0x10ffff;
}

inline Py_UCS4 PyUnicode_READ(unsigned width, const void* data, int64_t index) {
  if (width == 1) return static_cast<const Py_UCS1*>(data)[index];
  return width == 2 ? static_cast<const Py_UCS2*>(data)[index] : static_cast<const Py_UCS4*>(data)[index];
}

inline void PyUnicode_WRITE(unsigned width, void* data, int64_t index, Py_UCS4 point) {
  if (width == 1)
    static_cast<Py_UCS1*>(data)[index] = point;
  else if (width == 2)
    static_cast<Py_UCS2*>(data)[index] = point;
  else
    static_cast<Py_UCS4*>(data)[index] = point;
}

inline bool PyBytes_CheckExact(PyObject* object) { return object->kind == ObjectKind::Bytes; }
inline int64_t PyBytes_GET_SIZE(PyObject* data) { return PyUnicode_GET_LENGTH(data); }
inline char* PyBytes_AS_STRING(PyObject* data) {
  return reinterpret_cast<char*>(hasten::runtime::as<PyASCIIObject>(data) + 1);
}

PyObject* PyBytes_FromStringAndSize(const char* data, int64_t size);
void PyBytes_Concat(PyObject** data, PyObject* tail);
PyObject* PyUnicode_New(int64_t length, Py_UCS4 widest);
PyObject* PyUnicode_FromOrdinal(int point);
PyObject* PyUnicode_Substring(PyObject* text, int64_t start, int64_t end);
void PyUnicode_Append(PyObject** text, PyObject* tail);
PyObject* _PyUnicode_JoinArray(PyObject* separator, PyObject* const* parts, int64_t count);
PyObject* PyUnicode_Replace(PyObject* text, PyObject* old, PyObject* replacement, int64_t most);
int64_t PyUnicode_Compare(PyObject* a, PyObject* b);
int64_t PyUnicode_FindChar(PyObject* text, Py_UCS4 point, int64_t start, int64_t end, int direction);
/// These two always decline, and their callers then search for themselves.
inline int64_t PyUnicode_Find(PyObject*, PyObject*, int64_t, int64_t, int) { return -2; }
inline int64_t PyUnicode_Count(PyObject*, PyObject*, int64_t, int64_t) { return -1; }

PyObject* PyUnicode_AsUTF8String(PyObject* text);
PyObject* PyUnicode_AsASCIIString(PyObject* text);
PyObject* PyUnicode_AsLatin1String(PyObject* text);
/// `errors` is null, "surrogateescape" or "surrogatepass".
PyObject* PyUnicode_DecodeUTF8(const char* data, int64_t size, const char* errors);
PyObject* PyUnicode_DecodeASCII(const char* data, int64_t size, const char* errors);
PyObject* PyUnicode_DecodeLatin1(const char* data, int64_t size, const char* errors);

#define Py_UNICODE_ISSPACE(c) hasten::unicode::has(c, hasten::unicode::kSpace)
#define Py_UNICODE_ISDECIMAL(c) hasten::unicode::has(c, hasten::unicode::kDecimal)
#define Py_UNICODE_ISDIGIT(c) hasten::unicode::has(c, hasten::unicode::kDigit)
#define Py_UNICODE_ISNUMERIC(c) hasten::unicode::has(c, hasten::unicode::kNumeric)
#define Py_UNICODE_ISALPHA(c) hasten::unicode::has(c, hasten::unicode::kAlpha)
#define Py_UNICODE_ISALNUM(c) (Py_UNICODE_ISALPHA(c) || Py_UNICODE_ISNUMERIC(c))
#define Py_UNICODE_ISLOWER(c) hasten::unicode::has(c, hasten::unicode::kLower)
#define Py_UNICODE_ISUPPER(c) hasten::unicode::has(c, hasten::unicode::kUpper)
#define Py_UNICODE_ISTITLE(c) hasten::unicode::has(c, hasten::unicode::kTitle)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace hasten::runtime {

inline const void* charactersOf(PyObject* text) { return PyBytes_AS_STRING(text); }
inline bool hasCharacters(PyObject*) { return true; }
inline bool isPlainAscii(PyObject* text) { return text->isAscii; }

/// There is only one thread.
struct ObjectLock {
  explicit ObjectLock(PyObject*) {}
};

/// A str that is made on first use, for a static variable.
class Name {
public:
  constexpr explicit Name(const char* text) : text_(text) {}
  operator PyObject*() {
    const LastResort lastResort;
    if (!object_) object_ = PyUnicode_DecodeLatin1(text_, int64_t(strlen(text_)), nullptr);
    if (!object_) hasten_no_memory();
    return object_;
  }

private:
  const char* text_;
  PyObject* object_ = nullptr;
};

} // namespace hasten::runtime
