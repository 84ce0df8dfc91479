#include "runtime/cpython/dynamo.h"

#include "runtime/cpython/ref.h"

namespace hasten::runtime {
namespace {

PyObject* classOfConstant(PyObject* self, void*) {
  static Name moduleName("torch._dynamo.utils");
  auto* type = reinterpret_cast<PyObject*>(Py_TYPE(self));
  const Ref module(PyImport_GetModule(moduleName));
  const Ref literals(module ? PyObject_GetAttrString(module, "common_constant_types") : nullptr);
  if (literals && PySet_Check(literals)) PySet_Add(literals, type);
  PyErr_Clear();
  return Py_NewRef(type);
}

} // namespace

PyGetSetDef* attributesForDynamo() {
  static PyGetSetDef attributes[] = {{"__class__", classOfConstant}, {}};
  return attributes;
}

} // namespace hasten::runtime
