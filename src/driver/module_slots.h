#pragma once

#include <Python.h>

#include <array>

namespace hasten::driver {

/// The slots of one of Hasten's own extension modules, which need no GIL.
inline std::array<PyModuleDef_Slot, 3> moduleSlots(int (*initialize)(PyObject*)) {
  std::array<PyModuleDef_Slot, 3> slots{{{Py_mod_exec, reinterpret_cast<void*>(initialize)}}};
#ifdef Py_GIL_DISABLED
  slots[1] = {Py_mod_gil, Py_MOD_GIL_NOT_USED};
#endif
  return slots;
}

} // namespace hasten::driver
