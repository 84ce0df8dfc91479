// What generated code calls where it may be without the GIL.
#include "runtime/core/host.h"

using namespace hasten::runtime;

void hasten_hold_gil() { host::holdGil(); }

void hasten_retain_object_with_gil(PyObject* object) {
  if (!object) return;
  host::holdGil();
  hasten_retain_object(object);
}

void hasten_release_object_with_gil(PyObject* object) {
  if (!object) return;
  host::holdGil();
  hasten_release_object(object);
}
