#include "runtime/cpython/assumed_globals.h"

#include "runtime/cpython/objects.h"
#include "runtime/cpython/program.h"
#include "runtime/cpython/version/instances.h"

#include <bit>

using namespace hasten::runtime;

namespace {

enum SealField { kClass, kMembers, kBases, kVariables, kUnknowns, kPatternFlags };

/// By the class's number.
PyObject* seals;

/// False on an error. Without the GIL, two modules may be sealing their first classes at once.
bool startSeals() {
  const Ref table(PyDict_New());
  if (!table || !holdUntilExit(table)) return false;
  PyObject* none = nullptr;
  __atomic_compare_exchange_n(&seals, &none, table.get(), false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
  return true;
}

bool isAmong(PyObject* names, PyObject* name) {
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); ++i)
    if (PyUnicode_Compare(PyTuple_GET_ITEM(names, i), name) == 0) return true;
  return false;
}

/// `value` is null if the member has been deleted.
bool mayChange(PyObject* seal, PyObject* name, PyObject* value) {
  if (!PyUnicode_CheckExact(name)) return false;
  // Reading, copying or documenting a class can set these.
  for (const char* harmless : {"__doc__", "__module__", "__slotnames__", "__annotations__",
                               "__annotations_cache__", "__annotate_func__"})
    if (PyUnicode_CompareWithASCIIString(name, harmless) == 0) return true;
  return isAmong(PyTuple_GET_ITEM(seal, kUnknowns), name) ||
         (isAmong(PyTuple_GET_ITEM(seal, kVariables), name) && (!value || !Py_TYPE(value)->tp_descr_get));
}

bool isIntact(PyObject* seal, PyTypeObject* type) {
  const Ref members(PyDict_Copy(type->tp_dict));
  PyObject* sealed = PyTuple_GET_ITEM(seal, kMembers);
  if (!members || type->tp_bases != PyTuple_GET_ITEM(seal, kBases) ||
      patternFlags(type) != intItem(seal, kPatternFlags))
    return false;
  for (PyObject* dict : {members.get(), sealed}) {
    PyObject* name = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &name, nullptr);)
      if (PyObject* value = PyDict_GetItem(members, name);
          value != PyDict_GetItem(sealed, name) && !mayChange(seal, name, value))
        return false;
  }
  return true;
}

/// -1 if it has none that can be tested cheaply.
int64_t placeInDict(PyObject* globals, PyObject* name) {
  int64_t place = kFreeThreaded ? -1 : as<PyDictObject>(globals)->ma_keys->dk_nentries - 1;
  while (place >= 0 && !valueAtEntry(globals, place, name)) --place;
  return place;
}

} // namespace

bool hasten::runtime::isLiteral(PyObject* value, PyObject* literal) {
  if (value == literal) return true;
  if (!Py_IS_TYPE(value, Py_TYPE(literal))) return false;
  if (PyFloat_CheckExact(literal))
    return std::bit_cast<uint64_t>(PyFloat_AS_DOUBLE(value)) ==
           std::bit_cast<uint64_t>(PyFloat_AS_DOUBLE(literal));
  if (!PyTuple_CheckExact(literal)) return PyObject_RichCompareBool(value, literal, Py_EQ) > 0;
  if (PyTuple_GET_SIZE(value) != PyTuple_GET_SIZE(literal)) return false;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(literal); ++i)
    if (!isLiteral(PyTuple_GET_ITEM(value, i), PyTuple_GET_ITEM(literal, i))) return false;
  return true;
}

PyObject* hasten::runtime::sealClass(PyObject*, PyObject* description) {
  PyObject *cls = nullptr, *number = nullptr, *variables = nullptr, *unknowns = nullptr;
  if (!PyArg_ParseTuple(description, "O(OOO)", &cls, &number, &variables, &unknowns)) return nullptr;
  if (program.abandoned || isFinalizing(PyThreadState_Get()) || !PyType_Check(cls)) return Py_NewRef(Py_None);
  if (!seals && !startSeals()) return PyErr_Occurred() ? nullptr : Py_NewRef(Py_None);
  auto* type = as<PyTypeObject>(cls);
  const Ref seal(Py_BuildValue("ONOOOL", cls, PyDict_Copy(type->tp_dict), type->tp_bases, variables, unknowns,
                               static_cast<long long>(patternFlags(type))));
  // Native code keeps the first class that it finds, so one that a reload makes is never accepted.
  return seal && PyDict_SetDefault(seals, number, seal) ? Py_NewRef(Py_None) : nullptr;
}

int64_t hasten_verify_class(PyObject* globals, PyObject* name, int64_t memo, int64_t number) {
  const Ref cls(globals ? dictItem(globals, name) : nullptr);
  if (hasRememberedState(cls, memo)) return makeMemo(placeInDict(globals, name), rememberedState(memo));
  const Ref key(cls && seals ? PyLong_FromLongLong(number) : nullptr);
  const Ref seal(key ? dictItem(seals, key) : nullptr);
  int64_t verdict = 0;
  if (seal && PyTuple_GET_ITEM(seal.get(), kClass) == cls) {
    auto* type = as<PyTypeObject>(cls);
    // A lookup gives it a version, which has to be read before its members are.
    _PyType_Lookup(type, name);
    const uint32_t version = hasVersionTag(type) ? type->tp_version_tag : 0;
    if (isIntact(seal, type)) verdict = makeMemo(placeInDict(globals, name), classState(type, version));
  }
  PyErr_Clear();
  return verdict;
}

int64_t hasten_verify_global(PyObject* globals, PyObject* name, PyObject* expected) {
  const Ref value(globals ? dictItem(globals, name) : nullptr);
  return value && isAsExpected(value, expected) ? makeMemo(placeInDict(globals, name), 0) : 0;
}
