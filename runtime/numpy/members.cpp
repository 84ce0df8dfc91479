// Finds NumPy's functions, and the loops of its ufuncs, by their names.
#include "runtime/numpy/api.h"

#include "runtime/core/host.h"
#include "runtime/cpython/library_members.h"
#include "runtime/plugins/members.h"

namespace hasten::numpy {
namespace {

using runtime::Ref;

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

} // namespace hasten::numpy

using namespace hasten;

PyObject* hasten_numpy_member(PyObject** slot) {
  PyObject* held = runtime::observe(*slot);
  if (!PyUnicode_CheckExact(held)) return held;
  runtime::host::holdGil();
  PyObject* pending = runtime::takeException();
  PyObject* found = plugin::owns(library::textOf(held)) ? plugin::findMember(held) : numpy::findMember(held);
  if (!found) PyErr_Clear();
  if (pending) runtime::restoreException(pending);
  // The program has imported the library by now, so only a lack of memory can hide the member.
  return found ? runtime::publish(*slot, found) : Py_None;
}
