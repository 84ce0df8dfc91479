#include "driver/jit_switch.h"

#include <structmember.h>

namespace hasten::driver {
namespace {

struct Switch {
  PyObject base;
  /// Null until there is one. Its artifact keeps it alive, even once it has been replaced.
  PyObject* entry;
  PyObject* observer;
  char observes;
};

/// Held from `-S` to `+S`, because the entry may have been replaced by then.
thread_local PyObject* result = nullptr;

Switch& switchOf(PyObject* object) { return *reinterpret_cast<Switch*>(object); }

/// 1 for a hit, 0 for a miss and -1 for an exception.
int tryEntry(PyObject* entry) {
  if (!entry) return 0;
  PyObject* hit = PyNumber_Negative(entry);
  if (!hit) return -1;
  const bool isHit = hit == Py_True;
  Py_DECREF(hit);
  if (!isHit) return 0;
  result = PyNumber_Positive(entry);
  return result ? 1 : -1;
}

/// 1 if there is a new entry. A debugger has no business in the observer, and never enters native code.
int observe(const Switch& self) {
  PyThreadState* thread = PyThreadState_Get();
  if (!self.observes || thread->c_tracefunc) return 0;
  PyThreadState_EnterTracing(thread);
  PyObject* changed = PyObject_CallOneArg(self.observer, const_cast<PyObject*>(&self.base));
  PyThreadState_LeaveTracing(thread);
  const int status = changed ? changed == Py_True : -1;
  Py_XDECREF(changed);
  return status;
}

PyObject* enter(PyObject* object) {
  const Switch& self = switchOf(object);
  int status = tryEntry(self.entry);
  if (status == 0 && (status = observe(self)) > 0) status = tryEntry(self.entry);
  return status < 0 ? nullptr : PyBool_FromLong(status);
}

PyObject* takeResult(PyObject*) { return result ? std::exchange(result, nullptr) : Py_NewRef(Py_None); }

PyObject* hidePrologue(PyObject* object) {
  PyObject* entry = switchOf(object).entry;
  return entry ? PyNumber_Invert(entry) : Py_NewRef(Py_None);
}

/// Code that is pickled by value gets 0 in its place, and `-0` is a miss.
PyObject* reduce(PyObject*, PyObject*) { return Py_BuildValue("O(i)", &PyLong_Type, 0); }

void release(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  Py_XDECREF(switchOf(object).entry);
  Py_XDECREF(switchOf(object).observer);
  type->tp_free(object);
  Py_DECREF(type);
}

PyObject* makeType() {
  static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS}, {}};
  static PyMemberDef members[] = {
      {"entry", T_OBJECT, offsetof(Switch, entry)}, {"observes", T_BOOL, offsetof(Switch, observes)}, {}};
  PyType_Slot slots[] = {{Py_nb_negative, reinterpret_cast<void*>(enter)},
                         {Py_nb_positive, reinterpret_cast<void*>(takeResult)},
                         {Py_nb_invert, reinterpret_cast<void*>(hidePrologue)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(release)},
                         {Py_tp_methods, methods},
                         {Py_tp_members, members},
                         {}};
  PyType_Spec spec{"hasten.Switch", sizeof(Switch), 0,
                   Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  return PyType_FromSpec(&spec);
}

} // namespace

PyObject* makeJitSwitch(PyObject*, PyObject* observer) {
  // python/hasten/_jit.py holds its lock.
  static PyObject* type = nullptr;
  if (!type && !(type = makeType())) return nullptr;
  PyObject* object = PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type), 0);
  if (!object) return nullptr;
  switchOf(object).observer = Py_NewRef(observer);
  switchOf(object).observes = 1;
  return object;
}

} // namespace hasten::driver
