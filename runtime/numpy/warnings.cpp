#include "runtime/numpy/warnings.h"

#include "runtime/numpy/api.h"

#include "runtime/cpython/library_members.h"

#include <cfenv>

namespace hasten::numpy {
namespace {

using runtime::Ref;

int readSettings() {
  constexpr std::pair<const char*, int> kEvents[] = {
      {"divide", FE_DIVBYZERO}, {"over", FE_OVERFLOW}, {"invalid", FE_INVALID}, {"under", FE_UNDERFLOW}};
  const Ref module(PyImport_ImportModule("numpy"));
  const Ref modes(module ? PyObject_CallMethod(module, "geterr", nullptr) : nullptr);
  if (!modes || !PyDict_Check(modes.get())) return PyErr_Clear(), -1;
  int flags = 0;
  for (const auto& [event, flag] : kEvents) {
    const std::string_view mode = library::textOf(PyDict_GetItemString(modes, event));
    if (mode == "ignore") continue;
    if (mode != "warn" || flag == FE_UNDERFLOW) return -1;
    flags |= flag;
  }
  return flags;
}

} // namespace

// Each change of the settings puts a new object in a context variable.
int flagsToWarnOf() {
  static PyObject* variable;
  static HASTEN_PER_THREAD PyObject* lastSettings;
  static HASTEN_PER_THREAD int lastFlags;
  if (!runtime::observe(variable) && load())
    runtime::publish(variable, PyObject_GetAttrString(coreModule(), "_extobj_contextvar"));
  PyObject* settings = nullptr;
  if (!variable || PyContextVar_Get(variable, nullptr, &settings) < 0) return PyErr_Clear(), readSettings();
  Ref held(settings);
  if (settings == lastSettings) return lastFlags;
  const int flags = readSettings();
  lastFlags = flags;
  Py_XSETREF(lastSettings, held.release());
  return flags;
}

} // namespace hasten::numpy
