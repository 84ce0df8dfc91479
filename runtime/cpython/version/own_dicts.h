// Where each version keeps the dict of an instance that has a real one.
#pragma once

#include "runtime/cpython/version/headers.h"

namespace hasten::runtime {

/// For a class with a managed dict, under the GIL. Null unless the instance has a dict of its own whose keys
/// are all strs.
inline PyDictKeysObject* ownStringKeys(PyObject* object) {
  auto* dict = reinterpret_cast<PyDictObject**>(object)[-3];
  // In 3.12 the word may stand for an array of values.
  if (!dict || (reinterpret_cast<uintptr_t>(dict) & 1)) return nullptr;
  return dict->ma_keys->dk_kind == DICT_KEYS_UNICODE ? dict->ma_keys : nullptr;
}

} // namespace hasten::runtime
