// The tests of a `match` statement.
#include "runtime/cpython/bytecode.h"

using namespace hasten::runtime;

namespace {

/// Whether isinstance could be answered by anything but the two types' ancestry.
bool customizesInstanceCheck(PyObject* subject, PyObject* type) {
  static Name className("__class__");
  return !PyType_CheckExact(type) || Py_TYPE(subject)->tp_getattro != PyObject_GenericGetAttr ||
         _PyType_Lookup(Py_TYPE(subject), className) != _PyType_Lookup(&PyBaseObject_Type, className);
}

} // namespace

int32_t hasten_op_is_sequence(PyObject* subject) {
  return PyType_HasFeature(Py_TYPE(subject), Py_TPFLAGS_SEQUENCE);
}
int32_t hasten_op_is_mapping(PyObject* subject) {
  return PyType_HasFeature(Py_TYPE(subject), Py_TPFLAGS_MAPPING);
}

PyObject* hasten_op_length(PyObject* subject) {
  const int64_t length = hasten_length(subject);
  return length < 0 ? nullptr : PyLong_FromLongLong(length);
}

PyObject* hasten_op_match_class(int64_t positionalCount, PyObject* subject, PyObject* type,
                                PyObject* keywordNames) {
  if (!customizesInstanceCheck(subject, type)) {
    if (!PyObject_TypeCheck(subject, as<PyTypeObject>(type))) return Py_NewRef(Py_None);
    if (positionalCount == 0 && PyTuple_GET_SIZE(keywordNames) == 0) return PyTuple_New(0);
  }
  constexpr int64_t kCachedCounts = 16;
  static PyObject* cached[kCachedCounts];
  PyObject* uncached = nullptr;
  PyObject* attributes = interpret(positionalCount < kCachedCounts ? cached[positionalCount] : uncached,
                                   {{MATCH_CLASS, uint32_t(positionalCount)}}, {subject, type, keywordNames});
  Py_XDECREF(uncached);
  return attributes;
}

PyObject* hasten_op_match_keys(PyObject* subject, PyObject* keys) {
  static PyObject* match;
  return interpret(match, {{MATCH_KEYS}, {SWAP, 3}, {POP_TOP}, {POP_TOP}}, {subject, keys});
}
