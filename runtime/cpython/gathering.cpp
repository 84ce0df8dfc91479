// Finds the objects that a private global holds, so that the module's dict can keep them until exit.
#include "runtime/cpython/ref.h"

#include "runtime/core/list.h"

using namespace hasten::runtime;

void hasten_gather_object(PyObject* list, PyObject* object) {
  // One that finds no room is finalized a little early.
  if (object && !PyUnicode_CheckExact(object) && PyList_Append(list, object) < 0) PyErr_Clear();
}

void hasten_gather_native(PyObject* list, HastenStruct* value) {
  // A cyclic value leads to no finalizer. Stopping there also bounds the recursion.
  if (!value || isCyclic(*value->layout)) return;
  const HastenLayout& layout = *value->layout;
  const Elements elements = elementsOf(value);
  for (int64_t i = 0; i < elements.count; ++i)
    for (uint32_t s = 0; s < layout.slotCount; ++s) {
      const auto [offset, kind] = layout.slots[s];
      void* held = *reinterpret_cast<void**>(elements.data + i * layout.stride + offset);
      if (kind == HastenReference::Object) hasten_gather_object(list, static_cast<PyObject*>(held));
      if (kind == HastenReference::Native) hasten_gather_native(list, static_cast<HastenStruct*>(held));
    }
}
