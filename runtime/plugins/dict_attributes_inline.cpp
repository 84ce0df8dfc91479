#include "runtime/plugins/dict_attributes.h"

PyObject* hasten_dict_attribute(PyObject* object, PyObject* name) {
  using namespace hasten;
  if (runtime::kFreeThreaded) return Py_NewRef(Py_Ellipsis);
  const plugin::DictPlace& place = plugin::dictPlaceOf(object, name);
  if (place.name == name && place.version == Py_TYPE(object)->tp_version_tag) [[likely]] {
    PyDictKeysObject* keys = place.key ? runtime::ownStringKeys(object) : nullptr;
    if (!keys) return runtime::newReference(Py_Ellipsis);
    if (place.index < keys->dk_nentries && DK_UNICODE_ENTRIES(keys)[place.index].me_key == place.key)
        [[likely]]
      return runtime::newReference(DK_UNICODE_ENTRIES(keys)[place.index].me_value);
  }
  PyObject* value = plugin::findDictAttribute(object, name);
  return runtime::newReference(value ? value : Py_Ellipsis);
}
