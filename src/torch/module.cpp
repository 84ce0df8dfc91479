// The module hasten._torch. python/hasten/_torch.pyi describes it.
#include "runtime/cpython/ref.h"

#include "driver/module_slots.h"
#include "torch/region.h"

namespace hasten::torch {
namespace {

std::atomic<bool> isBound = false;

Region* regionIn(PyObject* capsule) { return static_cast<Region*>(PyCapsule_GetPointer(capsule, nullptr)); }

PyObject* callRegion(PyObject* capsule, PyObject* const* leaves, Py_ssize_t count) {
  Region& region = *regionIn(capsule);
  if (static_cast<size_t>(count) < region.leaves)
    return PyErr_Format(PyExc_TypeError, "the region has %zu leaves, but got %zd", region.leaves, count);
  return evaluateRegion(region, {leaves, static_cast<size_t>(count)});
}

PyObject* prepare(PyObject*, PyObject* arguments) {
  PyObject *nodes = nullptr, *outputs = nullptr;
  if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &nodes, &outputs)) return nullptr;
  std::unique_ptr<Region> region = isBound ? prepareRegion(nodes, outputs) : nullptr;
  if (!region) return PyErr_Occurred() ? nullptr : Py_NewRef(Py_None);
  const runtime::Ref capsule(
      PyCapsule_New(region.get(), nullptr, [](PyObject* self) { delete regionIn(self); }));
  if (!capsule) return nullptr;
  std::ignore = region.release();
  static PyMethodDef definition{"region", _PyCFunction_CAST(callRegion), METH_FASTCALL};
  return PyCFunction_New(&definition, capsule);
}

PyObject* bind(PyObject*, PyObject* arguments) {
  const char* extension = nullptr;
  PyObject *tensor, *parameter, *size, *moduleGetattr, *original, *literal;
  DispatchKeys keys;
  if (!PyArg_ParseTuple(arguments, "yO!O!O!O(KKKKHK)OO", &extension, &PyType_Type, &tensor, &PyType_Type,
                        &parameter, &PyType_Type, &size, &moduleGetattr, &keys.ofTensor,
                        &keys.ofInferenceTensor, &keys.unincludedForInference, &keys.excludedForInference,
                        &keys.spare, &keys.forRecording, &original, &literal))
    return nullptr;
  if (isBound) Py_RETURN_NONE;
  try {
    if (const char* unknown = bindLibtorch(extension, tensor, parameter, keys))
      return PyErr_Format(PyExc_ImportError, "this PyTorch is not as expected: %s", unknown);
    bindLookups(size, moduleGetattr);
    if (PyErr_Occurred() || !bindSpellings(original, literal)) return nullptr;
  } catch (const std::exception& error) {
    return PyErr_Format(PyExc_ImportError, "binding PyTorch failed: %s", error.what());
  }
  isBound = true;
  Py_RETURN_NONE;
}

PyObject* reportCounts(PyObject*, PyObject*) {
  return Py_BuildValue("{sLsLsLsL}", "regions", counts.regions.load(), "misses", counts.misses.load(),
                       "operators", counts.operators.load(), "fused_operations",
                       counts.fusedOperations.load());
}

PyObject* reportSpellings(PyObject*, PyObject*) {
  runtime::Ref result(PyDict_New());
  bool isFine = result;
  for (const Spelling& spelling : allSpellings())
    isFine = isFine && PyDict_SetItemString(result, spelling.text.c_str(), Py_True) == 0;
  for (const std::string& text : unboundSpellings())
    isFine = isFine && PyDict_SetItemString(result, text.c_str(), Py_False) == 0;
  return isFine ? result.release() : nullptr;
}

PyMethodDef functions[] = {{"bind", bind, METH_VARARGS},
                           {"prepare", prepare, METH_VARARGS},
                           {"counts", reportCounts, METH_NOARGS},
                           {"spellings", reportSpellings, METH_NOARGS},
                           {}};

} // namespace
} // namespace hasten::torch

PyMODINIT_FUNC PyInit__torch() {
  static auto slots = hasten::driver::moduleSlots([](PyObject*) { return 0; });
  static PyModuleDef definition{.m_base = PyModuleDef_HEAD_INIT,
                                .m_name = "hasten._torch",
                                .m_methods = hasten::torch::functions,
                                .m_slots = slots.data()};
  return PyModuleDef_Init(&definition);
}
