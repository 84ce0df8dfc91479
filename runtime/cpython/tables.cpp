// Hashes that need CPython, and the way between native dicts and sets and real ones.
#include "runtime/common/hashes.h"

using namespace hasten::runtime;

int64_t hasten::runtime::charHashes[kCachedCharHashes];

int64_t hasten::runtime::hashCharUncached(int64_t codePoint) {
  Ref text;
  while (text.reset(hasten_box_char(codePoint)), !text) spendLastResort();
  const int64_t hash = PyObject_Hash(text);
  if (codePoint < kCachedCharHashes) publish(charHashes[codePoint], hash);
  return hash;
}

// A NaN's hash is that of its address, and this one has none.
int64_t hasten_hash_float(double value) { return _Py_HashDouble(nullptr, value); }

int64_t hasten_hash_builtin(PyObject* value) { return Py_TYPE(value)->tp_hash(value); }

int64_t hasten_hash_object(PyObject* value) { return PyObject_Hash(value); }

int64_t hasten_hash_as_member(PyObject* value) {
  const int64_t hash = PyObject_Hash(value);
  if (hash != -1 || !PySet_Check(value) || !PyErr_ExceptionMatches(PyExc_TypeError)) return hash;
  PyErr_Clear();
  const Ref frozen(PyFrozenSet_New(value));
  return frozen ? PyObject_Hash(frozen) : -1;
}

int32_t hasten_raise_key_error(PyObject* key) {
  if (key != Py_None) return hasten_raise_builtin(PyExc_KeyError, key);
  const Ref arguments(PyTuple_Pack(1, key));
  if (arguments) PyErr_SetObject(PyExc_KeyError, arguments);
  return -1;
}

int32_t hasten_raise_unpacked_key_error(PyObject* key) {
  PyErr_SetObject(PyExc_KeyError, key);
  return -1;
}

// ---- Dicts

int32_t hasten_dict_object_put(PyObject* dict, PyObject* key, PyObject* value, int64_t hash) {
  return PyODict_Check(dict) ? PyODict_SetItem(dict, key, value)
                             : _PyDict_SetItem_KnownHash(dict, key, value, hash);
}

PyObject* hasten_dict_object_pair(PyObject* item, int64_t number) {
  PyObject* pair = PySequence_Fast(item, "object is not iterable");
  if (pair || !PyErr_ExceptionMatches(PyExc_TypeError)) return pair;
  if (!HASTEN_PYTHON_314)
    return PyErr_Format(PyExc_TypeError,
                        "cannot convert dictionary update sequence element #%zd to a sequence", number);
  Ref error(takeException());
  const Ref note(
      PyUnicode_FromFormat("Cannot convert dictionary update sequence element #%zd to a sequence", number));
  if (note && Ref(PyObject_CallMethod(error, "add_note", "O", note.get()))) restoreException(error.release());
  return nullptr;
}

// ---- Sets

bool hasten_is_any_set(PyObject* object) { return PyAnySet_Check(object); }

PyObject* hasten_set_object_new(bool frozen, int64_t size, int64_t finger) {
  Ref result(frozen ? PyFrozenSet_New(nullptr) : PySet_New(nullptr));
  if (!result) return nullptr;
  auto* set = as<PySetObject>(result);
  // The collector may have been spared an empty frozenset.
  if (!PyObject_GC_IsTracked(result)) PyObject_GC_Track(result.get());
  set->finger = finger;
  if (size > PySet_MINSIZE) {
    void* table = PyMem_Calloc(size, sizeof(setentry));
    if (!table) return PyErr_NoMemory();
    set->table = static_cast<setentry*>(table);
    set->mask = size - 1;
  }
  return result.release();
}

PyObject* hasten_set_object_snapshot(PyObject* object) {
  if (!kFreeThreaded || PyFrozenSet_Check(object)) return Py_NewRef(object);
  const ObjectLock lock(object);
  const auto* set = as<PySetObject>(object);
  PyObject* copy = hasten_set_object_new(false, set->mask + 1, set->finger);
  for (int64_t slot = 0; copy && slot <= set->mask; ++slot)
    if (const setentry entry = set->table[slot]; entry.key == _PySet_Dummy)
      hasten_set_object_put_dummy(copy, slot);
    else if (entry.key)
      hasten_set_object_put(copy, slot, entry.key, entry.hash);
  return copy;
}

void hasten_set_object_put(PyObject* object, int64_t slot, PyObject* key, int64_t hash) {
  auto* set = as<PySetObject>(object);
  set->table[slot] = {Py_NewRef(key), hash};
  ++set->used;
  ++set->fill;
}

void hasten_set_object_put_dummy(PyObject* object, int64_t slot) {
  auto* set = as<PySetObject>(object);
  set->table[slot] = {_PySet_Dummy, -1};
  ++set->fill;
}
