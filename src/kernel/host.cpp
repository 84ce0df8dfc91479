#include "kernel/host.h"

#include "support/refusal.h"

namespace hasten::kernel {
namespace {

Object marks() { return Object::import("hasten.kernel._marks"); }

Role roleNamed(const std::string& name) {
  if (name == "rpc") return Role::Rpc;
  if (name == "async rpc") return Role::AsyncRpc;
  return name == "extern" ? Role::Extern : Role::Compiled;
}

} // namespace

Marked markedOf(Object thing) {
  Marked marked;
  for (;;) {
    const std::string wrapper = nameWithin("builtins", typeOf(thing));
    if (wrapper == "staticmethod" || wrapper == "classmethod" || wrapper == "property") {
      marked.descriptor = wrapper;
      thing = thing[wrapper == "property" ? "fget" : "__func__"];
      continue;
    }
    if (!PyFunction_Check(thing.get())) return marked;
    const Object role = attributeOf(thing, "__hasten_role__");
    if (role) marked.role = roleNamed(role.text());
    const Object inner = role ? attributeOf(thing, "__wrapped__") : Object();
    const bool isOurs =
        inner && thing["__globals__"].get() == Object::import("hasten.kernel._roles")["__dict__"].get();
    // `functools.wraps` has copied the mark to someone else's wrapper.
    if (inner && !isOurs && attributeOf(inner, "__hasten_role__")) marked.role = Role::HostOnly;
    if (!isOurs) return marked.function = thing, marked;
    thing = inner;
  }
}

std::string vocabularyName(const Object& thing) {
  const Object name = marks()["builtin_name"].tryCall({thing});
  return name.isString() ? name.text() : "";
}

std::string nameWithin(const char* module, const Object& thing) {
  const Object name = PyCallable_Check(thing.get()) ? attributeOf(thing, "__name__") : Object();
  return name.isString() && attributeOf(Object::import(module), name.text()).get() == thing.get()
             ? name.text()
             : "";
}

bool isCompiledClass(const Object& thing) {
  return PyType_Check(thing.get()) && entryOf(thing["__dict__"], "__hasten_compiled__");
}

bool isHostException(const Object& thing) { return PyExceptionClass_Check(thing.get()); }

std::vector<Object> firmwareExceptions() { return marks()["FIRMWARE_EXCEPTIONS"].items(); }

Object typeOf(const Object& value) { return Object::take(PyObject_Type(value.get())); }

std::string typeNameOf(const Object& value) { return typeOf(value)["__name__"].text(); }

std::string encoded(const std::string& tag, const Object& value) {
  PyObject* stream = PyObject_CallFunctionObjArgs(Object::import("hasten.kernel._wire")["encode"].get(),
                                                  Object::bytes(tag).get(), value.get(), nullptr);
  if (stream == nullptr) throw Refusal(Object::take(PyObject_Str(takeError().get())).text());
  return Object::take(stream).text();
}

} // namespace hasten::kernel
