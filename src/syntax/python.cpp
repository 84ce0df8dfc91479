#include "syntax/python.h"

#include "support/fault.h"

#include <llvm/ADT/StringMap.h>

namespace hasten::syntax {

PyObject* attributeName(std::string_view name) {
  thread_local llvm::StringMap<PyObject*> names;
  PyObject*& interned = names[name];
  if (interned != nullptr) return interned;
  interned = Py_NewRef(Object::string(name).get());
  return PyUnicode_InternInPlace(&interned), interned;
}
namespace {

[[noreturn]] void faultFromPython() {
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  Object description = Object::attempt(PyObject_Repr(value));
  Py_XDECREF(type);
  Py_XDECREF(value);
  Py_XDECREF(traceback);
  fault("CPython raised " + (description ? description.text() : "an exception"));
}

Py_ssize_t lengthOf(std::string_view text) { return static_cast<Py_ssize_t>(text.size()); }

} // namespace

Object Object::take(PyObject* result) {
  if (!result) faultFromPython();
  return attempt(result);
}

Object Object::attempt(PyObject* result) {
  if (!result) PyErr_Clear();
  Object object;
  object.pointer_ = result;
  return object;
}

Object Object::string(std::string_view text) {
  return take(PyUnicode_DecodeUTF8(text.data(), lengthOf(text), "surrogatepass"));
}

Object Object::path(std::string_view text) {
  return take(PyUnicode_DecodeFSDefaultAndSize(text.data(), lengthOf(text)));
}

Object Object::bytes(std::string_view data) {
  return take(PyBytes_FromStringAndSize(data.data(), lengthOf(data)));
}

Object Object::list(const std::vector<Object>& items) {
  Object list = take(PyList_New(0));
  for (const Object& item : items)
    if (PyList_Append(list.get(), item.get()) < 0) faultFromPython();
  return list;
}

Object Object::tuple(const std::vector<Object>& items) { return take(PyList_AsTuple(list(items).get())); }

void Object::set(const char* attribute, const Object& value) const {
  if (PyObject_SetAttr(pointer_, attributeName(attribute), value.get()) < 0) faultFromPython();
}

PyObject* Object::rawCall(const std::vector<Object>& arguments, const Keywords& keywords) const {
  Object named = take(PyDict_New());
  for (const auto& [name, value] : keywords)
    if (PyDict_SetItemString(named.get(), name, value.get()) < 0) faultFromPython();
  return PyObject_Call(pointer_, tuple(arguments).get(), named.get());
}

Object Object::call(const std::vector<Object>& arguments, const Keywords& keywords) const {
  return take(rawCall(arguments, keywords));
}

Object Object::tryCall(const std::vector<Object>& arguments, const Keywords& keywords) const {
  return attempt(rawCall(arguments, keywords));
}

std::string Object::text() const {
  if (PyBytes_Check(pointer_)) return {PyBytes_AS_STRING(pointer_), size_t(PyBytes_GET_SIZE(pointer_))};
  return take(PyUnicode_AsEncodedString(pointer_, "utf-8", "surrogatepass")).text();
}

std::vector<Object> Object::items() const {
  Object all = take(PySequence_Tuple(pointer_));
  std::vector<Object> result;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(all.get()); ++i)
    result.push_back(borrow(PyTuple_GET_ITEM(all.get(), i)));
  return result;
}

std::vector<std::string> Object::texts() const {
  std::vector<std::string> result;
  for (const Object& item : items()) result.push_back(item.text());
  return result;
}

Object takeError() {
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return Object::take(value);
}

Object attributeOf(const Object& owner, const std::string& name) {
  return Object::attempt(PyObject_GetAttrString(owner.get(), name.c_str()));
}

Object entryOf(const Object& mapping, const std::string& key) {
  return mapping ? Object::attempt(PyMapping_GetItemString(mapping.get(), key.c_str())) : Object();
}

int optimizationLevel() { return Object::borrow(PySys_GetObject("flags"))["optimize"].toInt(); }

} // namespace hasten::syntax
