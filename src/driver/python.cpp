#include "driver/python.h"

#include <atomic>
#include <csignal>
#include <unistd.h>

namespace hasten::driver::py {
namespace {

std::atomic<bool> raisesInterrupts = false;

[[noreturn]] void throwPending() {
  if (!PyErr_Occurred()) throw Error("an object that the interpreter should have is missing");
  if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) raisesInterrupts ? throw Raised() : dieOfInterrupt();
  throw Error(takeException().repr());
}

Py_ssize_t sizeOf(std::string_view text) { return static_cast<Py_ssize_t>(text.size()); }

} // namespace

Object Object::own(PyObject* object) {
  if (!object) throwPending();
  Object result;
  result.object_ = object;
  return result;
}

void Object::setAttr(const char* name, const Object& value) const {
  check(PyObject_SetAttrString(object_, name, value.get()));
}

std::vector<Object> Object::items() const {
  const Object tuple = own(PySequence_Tuple(object_));
  std::vector<Object> result;
  result.reserve(PyTuple_GET_SIZE(tuple.get()));
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple.get()); ++i) result.push_back(tuple[i]);
  return result;
}

long Object::toLong() const {
  const long value = PyLong_AsLong(object_);
  if (value == -1 && PyErr_Occurred()) throwPending();
  return value;
}

std::string Object::toString() const {
  const Object encoded = PyBytes_Check(object_) ? *this : own(PyUnicode_EncodeFSDefault(object_));
  return {PyBytes_AS_STRING(encoded.get()), static_cast<size_t>(PyBytes_GET_SIZE(encoded.get()))};
}

std::vector<std::string> Object::toStrings() const {
  std::vector<std::string> result;
  for (const Object& item : items()) result.push_back(item.toString());
  return result;
}

std::string Object::toUtf8() const {
  return own(PyUnicode_AsEncodedString(object_, "utf-8", "backslashreplace")).toString();
}

Object sys(const char* name) { return Object::borrow(PySys_GetObject(name)); }

void forget(const char* dictionary, std::string_view key) { sys(dictionary).attr("pop")(str(key), none()); }

Object str(std::string_view text) {
  return Object::own(PyUnicode_DecodeFSDefaultAndSize(text.data(), sizeOf(text)));
}

Object utf8(std::string_view text) {
  return Object::own(PyUnicode_DecodeUTF8(text.data(), sizeOf(text), "backslashreplace"));
}

Object bytes(std::string_view content) {
  return Object::own(PyBytes_FromStringAndSize(content.data(), sizeOf(content)));
}

Object list(const std::vector<std::string>& texts) {
  Object result = Object::own(PyList_New(0));
  for (const std::string& text : texts) check(PyList_Append(result.get(), str(text).get()));
  return result;
}

void callAtExit(const Object& function) {
  const bool hadAtexit = importedModule("atexit") != nullptr;
  import("atexit").attr("register")(function);
  if (!hadAtexit) forget("modules", "atexit");
}

Object takeException() {
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return Object::own(value);
}

void check(int status) {
  if (status < 0) throwPending();
}

void leaveInterruptsToPython() { raisesInterrupts = true; }

void dieOfInterrupt() {
  std::signal(SIGINT, SIG_DFL);
  kill(getpid(), SIGINT);
  std::exit(128 + SIGINT);
}

} // namespace hasten::driver::py
