#include "driver/gradients/gradient_type.h"

#include "driver/gradients/variant.h"
#include "driver/host.h"

#include <llvm/ADT/SmallVector.h>
#include <structmember.h>

#include <algorithm>
#include <atomic>
#include <memory>

namespace hasten::driver::gradients {
namespace {

using Arguments = std::span<PyObject* const>;

struct Gradient {
  PyObject base;
  vectorcallfunc call;
  /// An int, or a tuple of them. None is negative.
  PyObject* positions;
  /// The last of the function's `parameterCount` parameters have these.
  PyObject* defaults;
  PyObject* cells;
  /// A list of capsules, which gradients of the same code share.
  PyObject* variants;
  PyObject *compile, *reference, *dictionary, *weakReferences;
  Py_ssize_t parameterCount;
  int givesValue;
  char wasCompiled;

  auto references() {
    return std::array{&positions, &defaults, &cells, &variants, &compile, &reference, &dictionary};
  }
  size_t positionCount() const { return PyTuple_Check(positions) ? PyTuple_GET_SIZE(positions) : 1; }
  size_t position(size_t index) const {
    return PyLong_AsSize_t(PyTuple_Check(positions) ? PyTuple_GET_ITEM(positions, index) : positions);
  }
};

Gradient& gradientOf(PyObject* object) { return *reinterpret_cast<Gradient*>(object); }
Variant* variantIn(PyObject* capsule) {
  return static_cast<Variant*>(PyCapsule_GetPointer(capsule, nullptr));
}

py::Object resultOf(const Gradient& self, const Variant& variant, Input& input, Arguments arguments,
                    double value) {
  const auto gradient = [&](size_t index) {
    const size_t position = self.position(index);
    return input.gradient(position, variant.forms[position], arguments[position]);
  };
  py::Object gradients;
  if (PyTuple_Check(self.positions)) {
    gradients = py::Object::own(PyTuple_New(PyTuple_GET_SIZE(self.positions)));
    for (size_t index = 0; index < self.positionCount(); ++index)
      PyTuple_SET_ITEM(gradients.get(), index, gradient(index).release());
  } else {
    gradients = gradient(0);
  }
  if (self.givesValue == 0) return gradients;
  return py::Object::own(PyTuple_Pack(2, py::Object::own(PyFloat_FromDouble(value)).get(), gradients.get()));
}

/// Null if no variant fits.
py::Object runVariant(const Gradient& self, Arguments arguments) {
  Session session;
  // Only a thread that has a session changes the list.
  for (Py_ssize_t index = PyList_GET_SIZE(self.variants); index-- > 0;) {
    const Variant& variant = *variantIn(PyList_GET_ITEM(self.variants, index));
    while (Input* input = variant.accept(session, arguments, self.cells)) {
      if (!variant.entry) throw GiveUp();
      if (const std::optional<double> value = session.run(variant.entry))
        return resultOf(self, variant, *input, arguments, *value);
    }
  }
  return {};
}

/// What the call raises is for the caller.
template <class... Given>
py::Object callGlue(PyObject* callable, const Given&... given) {
  PyObject* result = PyObject_CallFunctionObjArgs(callable, given.get()..., nullptr);
  if (!result) throw py::Raised();
  return py::Object::own(result);
}

void addVariant(const Gradient& self, Arguments arguments) {
  auto variant = std::make_unique<Variant>();
  std::vector<std::string> texts;
  for (size_t index = 0; index < arguments.size(); ++index) {
    bool isVaried = false;
    for (size_t k = 0; k < self.positionCount(); ++k) isVaried |= self.position(k) == index;
    const std::optional<Form> form = Form::of(arguments[index], isVaried);
    texts.push_back(form ? variant->forms.emplace_back(*form).text() : "");
  }
  const py::Object compiled = callGlue(self.compile, py::list(texts), py::str(processorIdentity()));
  if (variant->forms.size() != arguments.size()) throw GiveUp();
  try {
    if (!compiled.isNone()) variant->load(compiled, self.cells);
  } catch (const std::runtime_error& error) {
    callGlue(compiled[3].get(), py::str(error.what()));
  }
  const py::Object capsule = py::Object::own(
      PyCapsule_New(variant.release(), nullptr, [](PyObject* dying) { delete variantIn(dying); }));
  const Session session;
  py::check(PyList_Append(self.variants, capsule.get()));
}

py::Object runCompiled(const Gradient& self, Arguments given) {
  for (size_t index = 0; index < self.positionCount(); ++index)
    if (self.position(index) >= given.size()) throw GiveUp();
  llvm::SmallVector<PyObject*, 8> arguments(given.begin(), given.end());
  const Py_ssize_t missing = self.parameterCount - std::ssize(given);
  const Py_ssize_t defaults = PyTuple_GET_SIZE(self.defaults);
  for (Py_ssize_t index = defaults - missing; index >= 0 && index < defaults; ++index)
    arguments.push_back(PyTuple_GET_ITEM(self.defaults, index));
  if (py::Object result = runVariant(self, arguments); result.get()) return result;
  addVariant(self, arguments);
  return runVariant(self, arguments);
}

PyObject* callGradient(PyObject* object, PyObject* const* arguments, size_t flags, PyObject* keywords) {
  Gradient& self = gradientOf(object);
  const size_t count = PyVectorcall_NARGS(flags);
  const bool hasKeywords = keywords && PyTuple_GET_SIZE(keywords) > 0;
  PyObject* result = nullptr;
  try {
    if (!hasKeywords) result = runCompiled(self, {arguments, count}).release();
  } catch (const py::Raised&) {
    return nullptr;
  } catch (...) { // NOLINT(bugprone-empty-catch): the reference meets the same error, and reports it.
  }
  self.wasCompiled = char(result != nullptr);
  if (result) return result;
  // With keywords it calls this again, if it can make them positional.
  llvm::SmallVector<PyObject*, 8> all{object};
  all.append(arguments, arguments + count + (hasKeywords ? PyTuple_GET_SIZE(keywords) : 0));
  return PyObject_Vectorcall(self.reference, all.data(), count + 1, keywords);
}

int traverseGradient(PyObject* object, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(object));
  for (PyObject** reference : gradientOf(object).references()) Py_VISIT(*reference);
  return 0;
}

void releaseGradient(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  PyObject_GC_UnTrack(object);
  PyObject_ClearWeakRefs(object);
  for (PyObject** reference : gradientOf(object).references()) Py_CLEAR(*reference);
  type->tp_free(object);
  Py_DECREF(type);
}

/// As a function does, it becomes a method in a class.
PyObject* bindGradient(PyObject* object, PyObject* instance, PyObject*) {
  return instance && instance != Py_None ? PyMethod_New(object, instance) : Py_NewRef(object);
}

PyObject* copyGradient(PyObject* object, PyObject*) { return Py_NewRef(object); }

PyObject* makeGradientType() {
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(Gradient, call), READONLY},
      {"__dictoffset__", T_PYSSIZET, offsetof(Gradient, dictionary), READONLY},
      {"__weaklistoffset__", T_PYSSIZET, offsetof(Gradient, weakReferences), READONLY},
      {"compiled", T_BOOL, offsetof(Gradient, wasCompiled), READONLY},
      {}};
  static PyGetSetDef properties[] = {{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict}, {}};
  static PyMethodDef methods[] = {
      {"__copy__", copyGradient, METH_NOARGS}, {"__deepcopy__", copyGradient, METH_O}, {}};
  PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                         {Py_tp_descr_get, reinterpret_cast<void*>(bindGradient)},
                         {Py_tp_traverse, reinterpret_cast<void*>(traverseGradient)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(releaseGradient)},
                         {Py_tp_members, members},
                         {Py_tp_getset, properties},
                         {Py_tp_methods, methods},
                         {}};
  PyType_Spec spec{"hasten.Gradient", sizeof(Gradient), 0,
                   Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_HAVE_GC |
                       Py_TPFLAGS_HAVE_VECTORCALL,
                   slots};
  return PyType_FromSpec(&spec);
}

} // namespace

PyObject* makeGradient(PyObject*, PyObject* arguments) {
  py::leaveInterruptsToPython();
  Gradient given{};
  if (!PyArg_ParseTuple(arguments, "OpO!nO!O!OO", &given.positions, &given.givesValue, &PyTuple_Type,
                        &given.defaults, &given.parameterCount, &PyTuple_Type, &given.cells, &PyList_Type,
                        &given.variants, &given.compile, &given.reference))
    return nullptr;
  static std::atomic<PyObject*> type = nullptr;
  if (!type && !(type = makeGradientType())) return nullptr;
  PyObject* object = PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.load()), 0);
  if (!object) return nullptr;
  Gradient& self = gradientOf(object);
  self.call = callGradient;
  self.givesValue = given.givesValue;
  self.parameterCount = given.parameterCount;
  for (size_t index = 0; index < self.references().size(); ++index)
    *self.references()[index] = Py_XNewRef(*given.references()[index]);
  return object;
}

PyObject* formOfValue(PyObject*, PyObject* value) {
  try {
    const std::optional<Form> form = Form::of(value, false);
    return (form ? py::str(form->text()) : py::none()).release();
  } catch (const py::Raised&) {
    return nullptr;
  } catch (const std::exception&) {
    return PyErr_NoMemory();
  }
}

} // namespace hasten::driver::gradients
