// The little of CPython's C API that the front end needs. Everything here wants the GIL.
#pragma once

#include <Python.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hasten::syntax {

constexpr int kPythonVersion = PY_MAJOR_VERSION * 100 + PY_MINOR_VERSION;
/// Annotations are computed when they are read, by a function of their own.
constexpr bool kDefersAnnotations = kPythonVersion >= 314;

/// An interned str, which is never freed. Looking an attribute up by one is several times faster.
PyObject* attributeName(std::string_view name);

/// An owned reference, or null. An operation that CPython fails is an InternalFault, unless it says
/// otherwise.
class Object {
public:
  Object() = default;
  Object(const Object& other) : pointer_(Py_XNewRef(other.pointer_)) {}
  Object(Object&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
  Object& operator=(Object other) noexcept {
    std::swap(pointer_, other.pointer_);
    return *this;
  }
  ~Object() { Py_XDECREF(pointer_); }

  /// Takes the result of a call that has to succeed.
  static Object take(PyObject* result);
  /// Takes the result of a call that may fail, and drops its exception.
  static Object attempt(PyObject* result);
  static Object borrow(PyObject* pointer) { return attempt(Py_XNewRef(pointer)); }

  static Object none() { return borrow(Py_None); }
  static Object boolean(bool value) { return borrow(value ? Py_True : Py_False); }
  static Object integer(long long value) { return take(PyLong_FromLongLong(value)); }
  static Object string(std::string_view text);
  static Object path(std::string_view text);
  static Object bytes(std::string_view data);
  static Object tuple(const std::vector<Object>& items);
  static Object list(const std::vector<Object>& items);
  static Object import(const char* module) { return take(PyImport_ImportModule(module)); }

  PyObject* get() const { return pointer_; }
  explicit operator bool() const { return pointer_ != nullptr; }
  Object operator[](const char* attribute) const {
    return take(PyObject_GetAttr(pointer_, attributeName(attribute)));
  }
  void set(const char* attribute, const Object& value) const;

  using Keywords = std::vector<std::pair<const char*, Object>>;
  Object call(const std::vector<Object>& arguments = {}, const Keywords& keywords = {}) const;
  /// Null if the call raises.
  Object tryCall(const std::vector<Object>& arguments, const Keywords& keywords = {}) const;

  bool isString() const { return pointer_ && PyUnicode_Check(pointer_); }
  bool isTrue() const { return PyObject_IsTrue(pointer_) == 1; }
  int toInt() const { return static_cast<int>(PyLong_AsLong(pointer_)); }
  /// The contents of a bytes, or of a str as UTF-8 with surrogates passed through.
  std::string text() const;
  std::vector<Object> items() const;
  std::vector<std::string> texts() const;

private:
  PyObject* rawCall(const std::vector<Object>& arguments, const Keywords& keywords) const;
  PyObject* pointer_ = nullptr;
};

/// Takes the pending exception.
Object takeError();
/// Null where there is none.
Object attributeOf(const Object& owner, const std::string& name);
Object entryOf(const Object& mapping, const std::string& key);

/// `sys.flags.optimize`
int optimizationLevel();

} // namespace hasten::syntax
