#include "runtime/cpython/ref.h"

#include "runtime/core/per_thread.h"
#include "runtime/instruments.h"

using namespace hasten::runtime;

namespace {

/// Null in a process that the driver has not set up for it.
const HastenProfiler* profiler() {
  static HASTEN_PER_THREAD const HastenProfiler* found;
  if (found) return found;
  PyObject* capsule =
      PyDict_GetItemString(PyInterpreterState_GetDict(PyInterpreterState_Get()), kHastenProfilerKey);
  if (capsule) found = static_cast<const HastenProfiler*>(PyCapsule_GetPointer(capsule, kHastenProfilerKey));
  return found;
}

/// An extension module may run where Hasten is not installed.
PyObject* sanitizerFailureClass() {
  const Ref package(PyImport_ImportModule("hasten"));
  if (PyObject* cls = package ? PyObject_GetAttrString(package, "SanitizerFailure") : nullptr) return cls;
  PyErr_Clear();
  return PyErr_NewException("hasten.SanitizerFailure", PyExc_BaseException, nullptr);
}

} // namespace

void hasten_count_event(PyObject* name) {
  if (profiler()) profiler()->countEvent(name);
}

void hasten_count_argument(PyObject* name, PyObject* value) {
  if (profiler()) profiler()->countArgument(name, value);
}

int32_t hasten_sanitizer_check(bool isWrong, PyObject* message) {
  if (!isWrong) return 0;
  if (const Ref cls(sanitizerFailureClass()); cls) PyErr_SetObject(cls, message);
  return -1;
}
