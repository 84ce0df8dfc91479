// Lets PyTorch's Dynamo trace bytecode that has an entry or a region among its constants.
//
// Dynamo fails on a constant whose type it does not list, and may be imported at any time. It calls
// `isinstance` on the constant first, which reads `__class__`, so the type joins the list then. Dynamo goes
// on to fold `-E` in a frame of its own, where that is a miss, and traces the original code.
#pragma once

#include "runtime/cpython/version.h"

namespace hasten::runtime {

/// For the slot `Py_tp_getset`.
PyGetSetDef* attributesForDynamo();

} // namespace hasten::runtime
