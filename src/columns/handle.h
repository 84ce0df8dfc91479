// An owned reference to a Python object.
#pragma once

#include <Python.h>

#include "columns/pass.h"

#include <new>
#include <string_view>
#include <utility>

namespace hasten::columns {

/// Thrown with a Python exception pending.
struct Raised {};

class Handle {
public:
  Handle() = default;
  Handle(const Handle& other) : object_(Py_XNewRef(other.object_)) {}
  Handle(Handle&& other) noexcept : object_(other.release()) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Handle() { Py_XDECREF(object_); }

  static Handle ownOrNull(PyObject* object) {
    Handle handle;
    handle.object_ = object;
    return handle;
  }
  static Handle own(PyObject* object) { return object ? ownOrNull(object) : throw Raised(); }
  static Handle borrow(PyObject* object) { return own(Py_XNewRef(object)); }

  PyObject* get() const { return object_; }
  PyObject* orNone() const { return object_ ? object_ : Py_None; }
  PyObject* release() { return std::exchange(object_, nullptr); }
  /// False for None too.
  explicit operator bool() const { return object_ && object_ != Py_None; }

  Handle operator[](Py_ssize_t index) const { return borrow(PyTuple_GetItem(object_, index)); }
  Py_ssize_t size() const { return PyTuple_Check(object_) ? PyTuple_GET_SIZE(object_) : 0; }
  Handle attribute(const char* name) const { return own(PyObject_GetAttrString(object_, name)); }
  /// The arguments are as Py_BuildValue takes them, in parentheses.
  template <class... Arguments>
  Handle call(const char* method, const char* format, Arguments... arguments) const {
    return own(PyObject_CallMethod(object_, method, format, arguments...));
  }
  /// It lasts as long as the str.
  std::string_view text() const {
    const char* content = PyUnicode_AsUTF8(object_);
    return content ? content : throw Raised();
  }

private:
  PyObject* object_ = nullptr;
};

class BufferView {
public:
  BufferView(const Handle& object, int flags) {
    if (PyObject_GetBuffer(object.get(), &view_, flags) < 0) throw Raised();
  }
  BufferView(const BufferView&) = delete;
  ~BufferView() { PyBuffer_Release(&view_); }
  const Py_buffer* operator->() const { return &view_; }

private:
  Py_buffer view_;
};

/// What a function that Python calls gives for `work`: NotImplemented for a miss.
template <class Work>
PyObject* answerOf(Work work) noexcept {
  try {
    return work().release();
  } catch (const Miss&) {
    return Py_NewRef(Py_NotImplemented);
  } catch (const Raised&) {
    return nullptr;
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  }
}

} // namespace hasten::columns
