// Reference counts, ints, strings and tuples in each version.
#pragma once

#include "runtime/cpython/version/headers.h"

namespace hasten::runtime {

// ---- Reference counts

/// Py_NewRef. CPython 3.12 and 3.13 write half of the count here and read all of it in Py_DECREF, which
/// stalls the processor when the two are close together. Reading half and writing all stalls after neither.
inline PyObject* newReference(PyObject* object) {
#if HASTEN_PYTHON_312 && !HASTEN_PYTHON_314
  // The count of an immortal object is negative as 32 bits, and any other fits in them.
  const auto count = static_cast<int32_t>(object->ob_refcnt_split[PY_BIG_ENDIAN]);
  if (count >= 0) object->ob_refcnt = Py_ssize_t{count} + 1;
  return object;
#else
  return Py_NewRef(object);
#endif
}

/// The first half of Py_DECREF, which runs no code. If it gives true, the reference may have been the last,
/// and the caller has to go on to finishDrop.
inline bool dropReference(PyObject* object) {
#if HASTEN_PYTHON_312
  if (_Py_IsImmortal(object)) return false;
#endif
#if HASTEN_FREE_THREADED
  if (!_Py_IsOwnedByCurrentThread(object) || object->ob_ref_local == 1) return true;
  _Py_atomic_store_uint32_relaxed(&object->ob_ref_local, object->ob_ref_local - 1);
  return false;
#else
  return --object->ob_refcnt == 0;
#endif
}

inline void finishDrop(PyObject* object) {
#if HASTEN_FREE_THREADED
  Py_DECREF(object);
#else
  _Py_Dealloc(object);
#endif
}

/// Whether the caller's is the only reference, and no other thread can be taking one.
inline bool isOnlyReference(PyObject* object) {
#if HASTEN_FREE_THREADED
  return PyUnstable_Object_IsUniquelyReferenced(object);
#else
  return Py_REFCNT(object) == 1;
#endif
}

/// For a new object that is never freed and that the collector does not track. Threads that use it then do
/// not contend for its count.
inline void stopCounting([[maybe_unused]] PyObject* object) {
#if HASTEN_FREE_THREADED
  if (_Py_IsImmortal(object)) return;
  object->ob_tid = _Py_UNOWNED_TID;
  object->ob_ref_local = _Py_IMMORTAL_REFCNT_LOCAL;
  object->ob_ref_shared = 0;
#endif
}

/// Keeps other threads from changing the object, for as long as this one runs no Python code and does not
/// wait.
class ObjectLock {
public:
#if HASTEN_FREE_THREADED
  explicit ObjectLock(PyObject* object) { PyCriticalSection_Begin(&section_, object); }
  ~ObjectLock() { PyCriticalSection_End(&section_); }
#else
  explicit ObjectLock(PyObject*) {}
#endif
  ObjectLock(const ObjectLock&) = delete;
  ObjectLock& operator=(const ObjectLock&) = delete;

#if HASTEN_FREE_THREADED
private:
  PyCriticalSection section_;
#endif
};

// ---- Tuples and cells

/// For a tuple whose items are replaced.
inline void forgetHash([[maybe_unused]] PyTupleObject* tuple) {
#if HASTEN_PYTHON_314
  tuple->ob_hash = -1;
#endif
}

/// A new reference, or null for an empty cell.
inline PyObject* cellContent(PyObject* cell) {
#if HASTEN_FREE_THREADED
  return PyCell_Get(cell);
#else
  return Py_XNewRef(PyCell_GET(cell));
#endif
}

/// What the class or a base has under that name, as a new reference, or null.
inline PyObject* classAttribute(PyTypeObject* type, PyObject* name) {
#if HASTEN_FREE_THREADED
  return _PyType_LookupRef(type, name);
#else
  return Py_XNewRef(_PyType_Lookup(type, name));
#endif
}

// ---- Ints and strings

/// The number of digits, with the sign of the value.
inline Py_ssize_t signedDigitCount(PyObject* number) {
#if HASTEN_PYTHON_312
  const uintptr_t tag = reinterpret_cast<PyLongObject*>(number)->long_value.lv_tag;
  return (1 - Py_ssize_t(tag & _PyLong_SIGN_MASK)) * Py_ssize_t(tag >> _PyLong_NON_SIZE_BITS);
#else
  return Py_SIZE(number);
#endif
}

inline const digit* digitsOf(PyObject* number) {
#if HASTEN_PYTHON_312
  return reinterpret_cast<PyLongObject*>(number)->long_value.ob_digit;
#else
  return reinterpret_cast<PyLongObject*>(number)->ob_digit;
#endif
}

/// An int whose digits the caller writes. Null when memory runs out.
inline PyObject* blankInt(Py_ssize_t digitCount, bool negative) {
#if HASTEN_PYTHON_314
  // The writer is the int itself. Finishing it would only strip leading zeros.
  void* digits = nullptr;
  return reinterpret_cast<PyObject*>(PyLongWriter_Create(negative, digitCount, &digits));
#else
  PyLongObject* number = _PyLong_New(digitCount);
#if HASTEN_PYTHON_312
  constexpr uintptr_t kNegative = 2;
  if (number && negative) number->long_value.lv_tag |= kNegative;
#else
  if (number && negative) Py_SET_SIZE(number, -digitCount);
#endif
  return reinterpret_cast<PyObject*>(number);
#endif
}

/// Whether the int has at most one digit. Even zero has room for one.
#if HASTEN_PYTHON_312
inline bool isCompact(PyObject* number) {
  return PyUnstable_Long_IsCompact(reinterpret_cast<PyLongObject*>(number));
}
inline int64_t compactValue(PyObject* number) {
  return PyUnstable_Long_CompactValue(reinterpret_cast<PyLongObject*>(number));
}
#else
inline bool isCompact(PyObject* number) { return size_t(signedDigitCount(number) + 1) <= 2; }
inline int64_t compactValue(PyObject* number) {
  return signedDigitCount(number) * int64_t(digitsOf(number)[0]);
}
#endif

/// For an int of one digit that nothing else refers to. The value has one digit too.
inline void setCompactValue(PyObject* number, int64_t value) {
  const auto magnitude = static_cast<digit>(value < 0 ? -value : value);
#if HASTEN_PYTHON_312
  constexpr uintptr_t kNegative = 2;
  _PyLongValue& parts = reinterpret_cast<PyLongObject*>(number)->long_value;
  parts.lv_tag = uintptr_t{1} << _PyLong_NON_SIZE_BITS | (value < 0 ? kNegative : 0);
  parts.ob_digit[0] = magnitude;
#else
  Py_SET_SIZE(number, value < 0 ? -1 : 1);
  reinterpret_cast<PyLongObject*>(number)->ob_digit[0] = magnitude;
#endif
}

/// False for a str that an old extension has made from wide characters and nothing has read yet.
inline bool hasCharacters([[maybe_unused]] PyObject* text) {
#if HASTEN_PYTHON_312
  return true;
#else
  return PyUnicode_IS_READY(text);
#endif
}

/// True for an ASCII str that is one block of memory, which no table of CPython's points to.
inline bool isPlainAscii(PyObject* text) {
  const auto* header = reinterpret_cast<PyASCIIObject*>(text);
#if !HASTEN_PYTHON_312
  if (header->wstr) return false;
#endif
  return header->state.ascii && header->state.compact && !header->state.interned;
}

/// The characters of an exact str. It has no branch, so that it can be hoisted out of a loop.
inline const void* charactersOf(PyObject* text) {
  const auto state = reinterpret_cast<PyASCIIObject*>(text)->state;
  const void* inside =
      reinterpret_cast<char*>(text) + (state.ascii ? sizeof(PyASCIIObject) : sizeof(PyCompactUnicodeObject));
#if HASTEN_PYTHON_312
  return inside;
#else
  // A compact str is too short to have the pointer, so any word of its header is read instead.
  const size_t offset = state.compact ? offsetof(PyObject, ob_type) : offsetof(PyUnicodeObject, data);
  const void* outside = *reinterpret_cast<void**>(reinterpret_cast<char*>(text) + offset);
  return state.compact ? inside : outside;
#endif
}

} // namespace hasten::runtime
