// The few kinds of object that exist without CPython. Native code holds everything else in its own forms, and
// the compiler refuses a program that needs an operation on objects which this host does not define.
#pragma once

#include "runtime/core/bare_metal.h"
#include "runtime/standalone.h"

#if HASTEN_BARE
#include "runtime/bare/printing.h"
#endif

#include <cstddef>
#include <cstdlib>
#include <utility>

enum class ObjectKind : uint8_t { None, Bool, Int, Float, Str, Bytes, Tuple, Exception, Class, Token };

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): generated code knows these names.
struct _object {
  int64_t ob_refcnt;
  ObjectKind kind;
  /// For text: the bytes of each character.
  uint8_t width;
  bool isAscii;
};

extern "C" PyObject _Py_NoneStruct, _Py_TrueStruct, _Py_FalseStruct;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace hasten::runtime {

constexpr int64_t kImmortal = INT64_MAX / 2;

template <typename T>
T* as(PyObject* object) {
  return reinterpret_cast<T*>(object);
}

struct FloatObject {
  PyObject base;
  double value;
};

/// Its items follow it.
struct TupleObject {
  PyObject base;
  int64_t length;

  PyObject** begin() { return reinterpret_cast<PyObject**>(this + 1); }
  PyObject** end() { return begin() + length; }
};

struct ExceptionClass {
  PyObject base;
  const char* name;
  const ExceptionClass* parent;
  bool isBuiltin;
  /// As hasten_new_exception_class is given them.
  bool hasOwnStr, hasOwnRepr;
  int64_t number;
  PyObject* prefix;
  const ExceptionClass* secondParent;
};

struct ExceptionField {
  ExceptionField* next;
  PyObject* name;
  HastenList* holder;
};

/// Where an exception has been. Only the bare host keeps this, and it starts as zeros.
struct Trace {
  /// Tells its frames from those of other exceptions. It is 0 until it has passed one.
  uint32_t serial;
  uint32_t firstSite;
  /// For one that has come from firmware: bytes, with what its record said.
  PyObject* arrival;
};

struct ExceptionObject {
  PyObject base;
  PyObject* cls;
  TupleObject* arguments;
  ExceptionField* fields;
  /// Null unless hasten_set_exception_text has given it one.
  PyObject* text;
#if HASTEN_BARE
  Trace trace;
#endif
};

/// With one reference. Null, with MemoryError, if there is no room.
PyObject* allocate(ObjectKind kind, size_t size);
/// Frees an object whose count has reached zero.
void finishDrop(PyObject* object);
void clearException(ExceptionObject& exception);
void freeInt(PyObject* number);
/// An int object, as the tagged int that it is or holds. Borrowed.
HastenInt valueOfInt(PyObject* number);

inline PyObject* newReference(PyObject* object) { return ++object->ob_refcnt, object; }
inline bool dropReference(PyObject* object) { return --object->ob_refcnt == 0; }
inline bool isOnlyReference(PyObject* object) { return object->ob_refcnt == 1; }
inline PyObject* none() { return newReference(&_Py_NoneStruct); }

/// Owns one reference, or none.
class Ref {
public:
  explicit Ref(PyObject* owned = nullptr) : object_(owned) {}
  Ref(const Ref&) = delete;
  Ref& operator=(const Ref&) = delete;
  ~Ref() { hasten_release_object(object_); }

  operator PyObject*() const { return object_; }
  PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

private:
  PyObject* object_;
};

} // namespace hasten::runtime
