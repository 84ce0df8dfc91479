// Small conveniences over the C API.
#pragma once

#include "runtime/cpython/last_resort.h"
#include "runtime/cpython/version.h"
#include "runtime/runtime.h"

namespace hasten::runtime {

/// Owns one reference, or none.
class Ref {
public:
  explicit Ref(PyObject* owned = nullptr) : object_(owned) {}
  Ref(const Ref&) = delete;
  Ref& operator=(const Ref&) = delete;
  ~Ref() { Py_XDECREF(object_); }

  operator PyObject*() const { return object_; }
  PyObject* get() const { return object_; }
  void reset(PyObject* owned) { Py_XSETREF(object_, owned); }
  PyObject* release() {
    PyObject* owned = object_;
    object_ = nullptr;
    return owned;
  }

private:
  PyObject* object_;
};

/// An interned str that is made on first use, for a static variable.
class Name {
public:
  constexpr explicit Name(const char* text) : text_(text) {}
  operator PyObject*() {
    PyObject* object = observe(object_);
    return object ? object : make();
  }

private:
  [[gnu::cold, gnu::noinline]] PyObject* make() {
    PyObject* object;
    while (!(object = PyUnicode_InternFromString(text_))) spendLastResort();
    return publish(object_, object);
  }

  const char* text_;
  PyObject* object_ = nullptr;
};

template <typename T>
T* as(PyObject* object) {
  return reinterpret_cast<T*>(object);
}

inline PyObject* nullIfNone(PyObject* object) { return object == Py_None ? nullptr : object; }
inline PyObject* boxBool(bool value) { return Py_NewRef(value ? Py_True : Py_False); }
inline int64_t intItem(PyObject* tuple, Py_ssize_t index) {
  return PyLong_AsLongLong(PyTuple_GET_ITEM(tuple, index));
}

/// Raises, and gives the status of a failure.
template <typename... Arguments>
int32_t fail(PyObject* type, const char* format, Arguments... arguments) {
  PyErr_Format(type, format, arguments...);
  return -1;
}

/// Whether iter() fails for the lack of a method, rather than inside one.
inline bool lacksIteration(PyObject* object) {
  return !Py_TYPE(object)->tp_iter && !PySequence_Check(object);
}

} // namespace hasten::runtime
