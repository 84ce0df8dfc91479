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
  if (!state) return PyErr_NoMemory();
  if (PyObject* known = PyDict_GetItem(state, key)) return known;
  const Ref empty(PySet_New(nullptr));
  return empty ? PyDict_SetDefault(state, key, empty) : nullptr;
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
  Ref address;
  while (address.reset(PyLong_FromVoidPtr(value)), !address) spendLastResort();
  if (PyObject* all = underWay()) PySet_Discard(all, address);
  if (pending) restoreException(pending);
}
