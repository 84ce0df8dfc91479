// The little of CPython's API that the driver needs, with ownership and errors made automatic.
// nanobind is not used here: it would register types in the interpreter that goes on to run the program.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace hasten::driver::py {

/// A Python exception, already taken off the thread.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A Python exception that is still pending, and is for the calling Python code to deal with.
struct Raised {};

class Object {
public:
  Object() = default;
  Object(const Object& other) : object_(Py_XNewRef(other.object_)) {}
  Object(Object&& other) noexcept : object_(other.release()) {}
  Object& operator=(Object other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Object() { Py_XDECREF(object_); }

  /// Both throw the pending exception when given null.
  static Object own(PyObject* object);
  static Object borrow(PyObject* object) { return own(Py_XNewRef(object)); }

  PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }
  bool isNone() const { return object_ == Py_None; }
  bool isTrue() const { return PyObject_IsTrue(object_) == 1; }

  Object attr(const char* name) const { return own(PyObject_GetAttrString(object_, name)); }
  void setAttr(const char* name, const Object& value) const;
  Object operator[](Py_ssize_t index) const { return own(PySequence_GetItem(object_, index)); }
  template <class... Arguments>
  Object operator()(const Arguments&... arguments) const {
    return own(PyObject_CallFunctionObjArgs(object_, arguments.get()..., nullptr));
  }

  std::vector<Object> items() const;
  long toLong() const;
  /// The content of a `bytes`, or a `str` in the file system's encoding.
  std::string toString() const;
  std::vector<std::string> toStrings() const;
  std::string toUtf8() const;
  std::string repr() const { return own(PyObject_Repr(object_)).toUtf8(); }

private:
  PyObject* object_ = nullptr;
};

inline Object none() { return Object::borrow(Py_None); }
inline Object integer(long value) { return Object::own(PyLong_FromLong(value)); }
inline Object import(const char* name) { return Object::own(PyImport_ImportModule(name)); }
Object sys(const char* name);
/// Removes the key, if it is there, from one of the dicts in `sys`.
void forget(const char* dictionary, std::string_view key);
/// Borrowed, or null. It imports nothing.
inline PyObject* importedModule(const char* name) {
  return PyDict_GetItemString(PyImport_GetModuleDict(), name);
}
/// Decodes as the command line and file names are decoded, so any bytes survive.
Object str(std::string_view text);
Object utf8(std::string_view text);
Object bytes(std::string_view content);
Object list(const std::vector<std::string>& texts);
/// The first to be registered is the last to run. The program does not find `atexit` imported.
void callAtExit(const Object& function);
/// Takes the pending exception off the thread.
Object takeException();
/// Throws the pending exception if `status` is negative.
void check(int status);
/// From now on a Ctrl-C is thrown as Raised. Otherwise it ends the process, which suits only a command.
void leaveInterruptsToPython();
/// Ends the process as Ctrl-C does, which is how a shell tells that a command was interrupted.
[[noreturn]] void dieOfInterrupt();

} // namespace hasten::driver::py
