#include "runtime/common/random.h"

using namespace hasten::runtime;

PyObject* hasten_random_owner(PyObject* method) { return Py_NewRef(as<PyCFunctionObject>(method)->m_self); }
