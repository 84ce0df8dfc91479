#include "runtime/numpy/api.h"

#include "runtime/core/host.h"
#include "runtime/cpython/library_members.h"

namespace hasten::numpy {
namespace {

using runtime::observe;
using runtime::publish;
using runtime::Ref;

struct UfuncObject {
  PyObject base;
  int inputCount, outputCount, argumentCount, identity;
  Loop::Function* functions;
  void* const* data;
  int loopCount, flags;
  const char* name;
  const char* types;
};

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

/// A number has no `__module__`, and neither has a ufunc before NumPy 2.2.
bool comesFromNumpy(PyObject* value) {
  const Ref home(PyFunction_Check(value)
                     ? PyMapping_GetItemString(PyFunction_GET_GLOBALS(value), "__name__")
                     : PyObject_GetAttrString(value, PyModule_Check(value) ? "__name__" : "__module__"));
  if (!home) PyErr_Clear();
  return !home || home.get() == Py_None || owns(library::textOf(home));
}

Loop searchLoops(PyObject* name, int64_t input, int64_t output) {
  const Ref found(findUfunc(name));
  if (!found) return PyErr_Clear(), Loop{};
  if (std::string_view(Py_TYPE(found.get())->tp_name) != "numpy.ufunc") return {};
  const auto* ufunc = as<UfuncObject>(found);
  for (int i = 0; i < ufunc->loopCount; ++i) {
    const char* types = ufunc->types + i * ufunc->argumentCount;
    if (types[0] == input && types[ufunc->inputCount - 1] == input && types[ufunc->inputCount] == output)
      return {ufunc->functions[i], ufunc->data ? ufunc->data[i] : nullptr, ufunc->inputCount};
  }
  return {};
}

struct KnownLoop {
  KnownLoop* next;
  PyObject* name;
  int64_t input, output;
  Loop loop;
};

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

PyObject* findMember(PyObject* dottedName) {
  const Py_ssize_t length = PyUnicode_GET_LENGTH(dottedName);
  const Py_ssize_t dot = PyUnicode_FindChar(dottedName, '.', 0, length, -1);
  if (dot < 0) return PyImport_Import(dottedName);
  const Ref ownerName(PyUnicode_Substring(dottedName, 0, dot));
  const Ref owner(ownerName ? findMember(ownerName) : nullptr);
  return owner ? PyObject_GetAttrString(owner, library::textOf(dottedName).data() + dot + 1) : nullptr;
}

PyObject* findGenuineMember(PyObject* dottedName) {
  Ref found(load() ? findMember(dottedName) : nullptr);
  if (!found) PyErr_Clear();
  return found && comesFromNumpy(found) ? found.release() : nullptr;
}

PyObject* findUfunc(PyObject* name) { return load() ? PyObject_GetAttr(coreModule(), name) : nullptr; }

Loop findLoop(PyObject* name, int64_t input, int64_t output) {
  constexpr size_t kBuckets = 61;
  static KnownLoop* buckets[kBuckets];
  KnownLoop*& bucket = buckets[reinterpret_cast<uintptr_t>(name) % kBuckets];
  KnownLoop* first = __atomic_load_n(&bucket, __ATOMIC_ACQUIRE);
  for (const KnownLoop* known = first; known; known = known->next)
    if (known->name == name && known->input == input && known->output == output) return known->loop;
  runtime::host::holdGil();
  const Loop loop = searchLoops(name, input, output);
  // If two threads add at once, one of them looks its loop up again later.
  if (auto* added = static_cast<KnownLoop*>(PyMem_RawMalloc(sizeof(KnownLoop)))) {
    *added = {first, name, input, output, loop};
    __atomic_store_n(&bucket, added, __ATOMIC_RELEASE);
  }
  return loop;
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

PyObject* hasten_numpy_member(PyObject** slot) {
  PyObject* held = runtime::observe(*slot);
  if (!PyUnicode_CheckExact(held)) return held;
  runtime::host::holdGil();
  PyObject* pending = runtime::takeException();
  PyObject* found = numpy::findMember(held);
  if (!found) PyErr_Clear();
  if (pending) runtime::restoreException(pending);
  // The program has imported NumPy by now, so only a lack of memory can hide the member.
  return found ? runtime::publish(*slot, found) : Py_None;
}

PyObject* hasten_numpy_dtype(int64_t dtype) {
  return numpy::load() ? Py_NewRef(numpy::descriptorOf(dtype)) : nullptr;
}
