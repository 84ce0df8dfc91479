// Finds the objects behind the names of runtime/plugin_names.h.
#pragma once

#include "runtime/cpython/ref.h"
#include "runtime/plugin_names.h"

namespace hasten::plugin {

/// Null, with an exception, if there is none. Glue that cannot be imported is reported once, and each of its
/// functions is then one that gives NotImplemented.
PyObject* findMember(PyObject* name);
/// With no exception, and null too if something from outside the library has taken the member's place.
PyObject* findGenuineMember(PyObject* name);
/// For a library's member that is no top-level module: (its module's name, its last part, `name`).
PyObject* splitMember(PyObject* name);

} // namespace hasten::plugin
