#include "torch/lookups.h"

#include "runtime/cpython/quiet_lookups.h"
#include "runtime/cpython/ref.h"
#include "torch/value.h"

namespace hasten::torch {
namespace {

struct {
  PyObject* sizeType;
  PyObject* moduleGetattr;
  PyObject* objectGetattribute;
  PyObject* getattrName;
  PyObject* getattributeName;
  /// Where `nn.Module.__getattr__` looks, in its order.
  std::array<PyObject*, 3> registryNames;
} lookups;

PyObject* memberOfModule(PyObject* module, PyObject* name) {
  PyTypeObject* type = Py_TYPE(module);
  if (_PyType_Lookup(type, lookups.getattributeName) != lookups.objectGetattribute ||
      _PyType_Lookup(type, name))
    return nullptr;
  const runtime::Ref members(PyObject_GenericGetDict(module, nullptr));
  if (!members) {
    PyErr_Clear();
    return nullptr;
  }
  if (!PyDict_CheckExact(members)) return nullptr;
  if (PyObject* member = runtime::quietItem(members, name)) return member;
  for (PyObject* registryName : lookups.registryNames) {
    // TorchScript has registries of its own classes.
    const runtime::Ref registry(runtime::quietItem(members, registryName));
    if (!registry || !PyDict_CheckExact(registry)) return nullptr;
    if (PyObject* member = runtime::quietItem(registry, name)) return member;
  }
  return nullptr;
}

} // namespace

void bindLookups(PyObject* sizeType, PyObject* moduleGetattr) {
  const auto intern = PyUnicode_InternFromString;
  lookups = {.sizeType = Py_NewRef(sizeType),
             .moduleGetattr = Py_NewRef(moduleGetattr),
             .getattrName = intern("__getattr__"),
             .getattributeName = intern("__getattribute__"),
             .registryNames = {intern("_parameters"), intern("_buffers"), intern("_modules")}};
  if (!PyErr_Occurred())
    lookups.objectGetattribute = _PyType_Lookup(&PyBaseObject_Type, lookups.getattributeName);
}

bool isTupleOrSize(PyObject* object) {
  return PyTuple_CheckExact(object) || Py_IS_TYPE(object, runtime::as<PyTypeObject>(lookups.sizeType));
}

PyObject* lookUpAttribute(PyObject* object, PyObject* name) {
  const bool isModule = !PyModule_Check(object) &&
                        _PyType_Lookup(Py_TYPE(object), lookups.getattrName) == lookups.moduleGetattr;
  return isModule ? memberOfModule(object, name) : runtime::quietAttribute(object, name);
}

PyObject* lookUpItem(PyObject* object, PyObject* key) {
  const std::optional<int64_t> index = Value::exactInt(key);
  if (!index || !isTupleOrSize(object)) return runtime::quietItem(object, key);
  const int64_t size = PyTuple_GET_SIZE(object);
  if (*index < -size || *index >= size) return nullptr;
  return Py_NewRef(PyTuple_GET_ITEM(object, *index < 0 ? *index + size : *index));
}

} // namespace hasten::torch
