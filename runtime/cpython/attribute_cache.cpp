#include "runtime/cpython/attribute_cache.h"

#include <cstring>
#include <structmember.h>

namespace hasten::runtime {
namespace {

struct TupleGetter {
  PyObject base;
  Py_ssize_t index;
};

bool isImmutable(PyTypeObject* type) { return type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE; }

bool isTupleGetter(PyTypeObject* type) {
  return !strcmp(type->tp_name, HASTEN_PYTHON_312 ? "collections._tuplegetter" : "_collections._tuplegetter");
}

int32_t positionOf(PyObject* name, PyDictKeysObject* keys) {
  for (int32_t index = 0; index < keys->dk_nentries; ++index)
    if (PyUnicode_Compare(DK_UNICODE_ENTRIES(keys)[index].me_key, name) == 0) return index;
  return -1;
}

Place placeOfDataDescriptor(PyTypeObject* type, AttributeEntry& entry) {
  if (Py_IS_TYPE(entry.value, &PyProperty_Type)) return Place::Property;
  if (isTupleGetter(Py_TYPE(entry.value)) && (type->tp_flags & Py_TPFLAGS_TUPLE_SUBCLASS)) {
    const Py_ssize_t index = as<TupleGetter>(entry.value)->index;
    entry.index = static_cast<int32_t>(index);
    return entry.index == index ? Place::Item : Place::Elsewhere;
  }
  if (!Py_IS_TYPE(entry.value, &PyMemberDescr_Type) || !PyType_IsSubtype(type, PyDescr_TYPE(entry.value)))
    return Place::Elsewhere;
  const PyMemberDef& member = *as<PyMemberDescrObject>(entry.value)->d_member;
  entry.index = static_cast<int32_t>(member.offset);
  return member.type == T_OBJECT_EX && member.flags == 0 ? Place::Slot : Place::Elsewhere;
}

/// Follows `object.__getattribute__`, given what the class has under the name.
Place placeOf(PyTypeObject* type, AttributeEntry& entry) {
  PyTypeObject* kind = entry.value ? Py_TYPE(entry.value) : nullptr;
  // Its class could become a descriptor's without this one's version changing.
  if (kind && !isImmutable(kind)) return Place::Elsewhere;
  if (kind && kind->tp_descr_set) return placeOfDataDescriptor(type, entry);

  entry.index = -1;
  if (PyDictKeysObject* keys = sharedKeysIfAny(type)) {
    if ((entry.index = positionOf(entry.name, keys)) >= 0) return Place::Value;
    entry.index = static_cast<int32_t>(keys->dk_nentries);
  } else if (hasInstanceDict(type)) {
    return Place::Elsewhere;
  }
  if (kind && (kind->tp_flags & Py_TPFLAGS_METHOD_DESCRIPTOR)) return Place::Method;
  return kind && kind->tp_descr_get ? Place::Elsewhere : Place::Class;
}

/// An instance has been given a new attribute, which may be this one.
bool isOutgrown(const AttributeEntry& entry, PyTypeObject* type) {
  const auto isInClass = [](Place place) { return place == Place::Class || place == Place::Method; };
  return (isInClass(entry.reading) || isInClass(entry.writing)) && entry.index >= 0 &&
         entry.index != sharedKeys(type)->dk_nentries;
}

} // namespace

AttributeEntry attributeEntries[kAttributeEntries];

const AttributeEntry& findAttribute(PyObject* object, PyObject* name) {
  static constexpr AttributeEntry kUnknown{};
  if (kFreeThreaded) return kUnknown;
  PyTypeObject* type = Py_TYPE(object);
  // Two names that collide keep an entry each.
  for (const size_t way : {0, 1})
    if (const AttributeEntry& entry = attributeEntries[attributeHash(type, name) ^ way];
        describes(entry, type, name) && !isOutgrown(entry, type))
      return entry;

  AttributeEntry found{.name = name, .value = _PyType_Lookup(type, name)};
  if (!hasVersionTag(type)) return kUnknown;
  found.version = type->tp_version_tag;
  const Place place = placeOf(type, found);
  if (type->tp_getattro == PyObject_GenericGetAttr) found.reading = place;
  if (type->tp_setattro == PyObject_GenericSetAttr) found.writing = place;
  const size_t hash = attributeHash(type, name);
  if (attributeEntries[hash].name && !describes(attributeEntries[hash], type, name))
    attributeEntries[hash ^ 1] = attributeEntries[hash];
  return attributeEntries[hash] = found;
}

} // namespace hasten::runtime
