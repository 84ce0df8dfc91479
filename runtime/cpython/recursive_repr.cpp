// The native values whose `repr` this thread is in the middle of, so that one which holds itself is shown
// once.
#include "runtime/cpython/ref.h"
#include "runtime/runtime.h"

using namespace hasten::runtime;

namespace {

/// Borrowed. Null on an error.
PyObject* underWay() {
  static Name key("hasten.repr");
  PyObject* state = PyThreadState_GetDict();
  const Ref empty(PySet_New(nullptr));
  return state && empty ? PyDict_SetDefault(state, key, empty) : nullptr;
}

} // namespace

int32_t hasten_enter_repr(HastenList* value) {
  PyObject* all = underWay();
  const Ref address(PyLong_FromVoidPtr(value));
  if (!all || !address) return -1;
  const Py_ssize_t before = PySet_GET_SIZE(all);
  return PySet_Add(all, address) < 0 ? -1 : PySet_GET_SIZE(all) != before;
}

void hasten_leave_repr(HastenList* value) {
  PyObject* pending = PyErr_Occurred() ? takeException() : nullptr;
  PyObject* all = underWay();
  if (const Ref address(PyLong_FromVoidPtr(value)); all && address) PySet_Discard(all, address);
  if (pending) restoreException(pending);
}
