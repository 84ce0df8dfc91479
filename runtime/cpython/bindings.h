// The globals of a library that native code has bound early: the `bindings` of runtime/abi.h.
#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// Has `watch` notice changes to those of a module that has just been given its dict.
void watchBindings(int64_t module, DictWatch& watch);
/// True if no module that has started has anything else under one of those names.
bool bindingsHold();

/// The `adopt` of hasten_open.
PyObject* adoptModule(PyObject*, PyObject* arguments);

} // namespace hasten::runtime
