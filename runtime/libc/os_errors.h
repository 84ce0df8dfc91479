// OSError, which makes its class, its attributes and its text of its arguments.
#pragma once

#include "runtime/libc/errors.h"

namespace hasten::runtime {

/// Raises the subclass of OSError that goes with a value of `errno`.
[[gnu::cold]] std::nullptr_t raiseOsError(int number, PyObject* path = nullptr);

/// What calling OSError itself makes.
PyObject* classOfOsError(TupleObject& arguments);
/// Takes its attributes from its `args`, and the files out of those. False if there is no room.
bool parseOsError(WholeException& error);
/// False if it is shown by its `args`, as other exceptions are.
bool hasOsErrorText(const WholeException& error);
PyObject* osErrorText(const WholeException& error);

} // namespace hasten::runtime
