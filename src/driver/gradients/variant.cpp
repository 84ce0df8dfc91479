#include "driver/gradients/variant.h"

#include "driver/memory_library.h"

#include <dlfcn.h>
#include <map>
#include <mutex>

namespace hasten::driver::gradients {
namespace {

/// Null if it is unbound.
py::Object valueOfVariable(const Variant::Variable& variable, PyObject* cells) {
  PyObject* holder = variable.holder.get();
  if (PyLong_CheckExact(holder)) holder = PyTuple_GET_ITEM(cells, PyLong_AsSsize_t(holder));
  PyObject* value = nullptr;
  if (PyCell_Check(holder))
    value = PyCell_Get(holder);
  else if (PyFunction_Check(holder))
    value = PyObject_GetAttr(holder, variable.name.get());
  else
#if PY_VERSION_HEX >= 0x030D0000
    PyDict_GetItemRef(holder, variable.name.get(), &value);
#else
    value = Py_XNewRef(PyDict_GetItem(holder, variable.name.get()));
#endif
  return value ? py::Object::own(value) : py::Object();
}

/// A library is never unloaded, so one with the same content is used again.
Entry entryOfLibrary(const std::string& image) {
  static std::mutex lock;
  static auto& loaded = *new std::map<std::string, Entry>;
  const std::scoped_lock held(lock);
  Entry& entry = loaded[image];
  if (!entry) entry = reinterpret_cast<Entry>(dlsym(openLibraryInMemory(image), kHastenGradExport));
  return entry;
}

} // namespace

void Variant::load(const py::Object& compiled, PyObject* cells) {
  for (const py::Object& row : compiled[1].items()) bindings.push_back({row[0], row[1], row[2]});
  for (const py::Object& row : compiled[2].items()) {
    const py::Object value = valueOfVariable(captures.emplace_back(Variable{row[0], row[1]}), cells);
    const std::optional<Form> form = value.get() ? Form::of(value.get(), false) : std::nullopt;
    // Another thread has changed it.
    if (!form || form->text() != row[2].toUtf8()) throw GiveUp();
    forms.push_back(*form);
  }
  entry = entryOfLibrary(compiled[0].toString());
}

Input* Variant::accept(Session& session, std::span<PyObject* const> arguments, PyObject* cells) const {
  if (arguments.size() + captures.size() != forms.size()) return nullptr;
  for (const Variable& binding : bindings)
    if (valueOfVariable(binding, cells).get() != binding.value.get()) return nullptr;
  Input& input = session.freshInput(forms.size());
  size_t index = 0;
  for (; index < arguments.size(); ++index)
    if (!input.put(index, forms[index], arguments[index])) return nullptr;
  for (const Variable& capture : captures) {
    const py::Object value = valueOfVariable(capture, cells);
    if (!value.get() || !input.put(index, forms[index], value.get())) return nullptr;
    ++index;
  }
  return &input;
}

} // namespace hasten::driver::gradients
