#include "runtime/numpy/api.h"

namespace hasten::numpy {
namespace {

using runtime::observe;
using runtime::publish;
using runtime::Ref;

/// Places in the table of NumPy's C functions, which never change.
enum Entry {
  kAbiVersion = 0,
  kArrayType = 2,
  kDescriptorFromNumber = 45,
  kCopyInto = 50,
  kScalar = 60,
  kNewArray = 94,
  kSetOwner = 282
};

void** table;
PyObject* core;

template <typename Result, typename... Arguments>
Result call(Entry entry, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(observe(table)[entry])(arguments...);
}

PyObject* makeArray(int64_t dtype, int rank, const Py_ssize_t* shape, const Py_ssize_t* strides, void* data,
                    int flags) {
  if (!load()) return nullptr;
  return call<PyObject*>(kNewArray, arrayType(), Py_NewRef(descriptorOf(dtype)), rank, shape, strides, data,
                         flags, static_cast<PyObject*>(nullptr));
}

} // namespace

bool load() {
  if (observe(table)) return true;
  const Ref module(PyImport_ImportModule("numpy._core._multiarray_umath"));
  const Ref capsule(module ? PyObject_GetAttrString(module, "_ARRAY_API") : nullptr);
  auto** found = static_cast<void**>(capsule ? PyCapsule_GetPointer(capsule, nullptr) : nullptr);
  if (!found || reinterpret_cast<unsigned (*)()>(found[kAbiVersion])() >> 24 != 2) {
    PyErr_SetString(PyExc_ImportError, "Hasten compiled this for NumPy 2, but another NumPy was imported");
    return false;
  }
  publish(core, Py_NewRef(module));
  publish(table, found);
  return true;
}

PyTypeObject* arrayType() { return observe(table) ? static_cast<PyTypeObject*>(table[kArrayType]) : nullptr; }
PyObject* coreModule() { return observe(core); }

Descriptor* descriptorOf(int64_t dtype) {
  static Descriptor* known[kFloat16 + 1];
  Descriptor* descriptor = observe(known[dtype]);
  return descriptor
             ? descriptor
             : publish(known[dtype], call<Descriptor*>(kDescriptorFromNumber, static_cast<int>(dtype)));
}

Loop loopOf(PyObject* object, int64_t input, int64_t output) {
  if (std::string_view(Py_TYPE(object)->tp_name) != "numpy.ufunc") return {};
  const auto* ufunc = as<UfuncObject>(object);
  for (int i = 0; i < ufunc->loopCount; ++i) {
    const char* types = ufunc->types + i * ufunc->argumentCount;
    if (types[0] == input && types[ufunc->inputCount - 1] == input && types[ufunc->inputCount] == output)
      return {ufunc->functions[i], ufunc->data ? ufunc->data[i] : nullptr, ufunc->inputCount};
  }
  return {};
}

PyObject* newArray(int64_t dtype, int rank, const Py_ssize_t* shape, bool isFortran) {
  return makeArray(dtype, rank, shape, nullptr, nullptr, isFortran);
}

PyObject* newView(PyObject* owner, int64_t dtype, const Axes& axes, char* data, bool isWritable) {
  Ref view(
      makeArray(dtype, axes.rank, axes.shape, axes.strides, data, isWritable ? ArrayObject::kWritable : 0));
  return view && call<int>(kSetOwner, view.get(), Py_NewRef(owner)) == 0 ? view.release() : nullptr;
}

PyObject* newScalar(int64_t dtype, void* number) {
  return load() ? call<PyObject*>(kScalar, number, descriptorOf(dtype), static_cast<PyObject*>(nullptr))
                : nullptr;
}

bool copyInto(PyObject* target, PyObject* source) { return call<int>(kCopyInto, target, source) == 0; }

} // namespace hasten::numpy

using namespace hasten;

PyObject* hasten_numpy_dtype(int64_t dtype) {
  return numpy::load() ? Py_NewRef(numpy::descriptorOf(dtype)) : nullptr;
}
