#include "runtime/plugins/dict_attributes.h"

namespace hasten::plugin {
namespace {

bool leavesToDict(PyTypeObject* type, PyObject* name) {
  static constinit runtime::Name getter("__getattribute__");
  return (type->tp_flags & Py_TPFLAGS_MANAGED_DICT) && !_PyType_Lookup(type, name) &&
         _PyType_Lookup(type, getter) == _PyType_Lookup(&PyBaseObject_Type, getter);
}

} // namespace

DictPlace dictPlaces[kDictPlaces];

PyObject* findDictAttribute(PyObject* object, PyObject* name) {
  PyTypeObject* type = Py_TYPE(object);
  const bool isPlain = leavesToDict(type, name);
  if (!runtime::hasVersionTag(type)) return nullptr;
  PyDictKeysObject* keys = isPlain ? runtime::ownStringKeys(object) : nullptr;
  DictPlace found{.name = name, .version = type->tp_version_tag};
  PyObject* value = nullptr;
  for (uint32_t index = 0; keys && !value && index < keys->dk_nentries; ++index) {
    const PyDictUnicodeEntry& entry = DK_UNICODE_ENTRIES(keys)[index];
    if (!entry.me_key || PyUnicode_Compare(entry.me_key, name) != 0) continue;
    found.key = Py_NewRef(entry.me_key);
    found.index = index;
    value = entry.me_value;
  }
  // The next instance may have it.
  if (isPlain && !value) found.key = Py_NewRef(name);
  DictPlace& place = dictPlaceOf(object, name);
  Py_XDECREF(place.key);
  place = found;
  return value;
}

} // namespace hasten::plugin
