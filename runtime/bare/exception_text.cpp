// An uncaught exception whose arguments are not a message and ints leaves with its `str`, which takes the
// code for showing floats, big ints and Unicode. Only generated code can give one such arguments, through
// these functions, so a kernel that calls none of them links none of that. renames.yaml gives them their
// names.
#include "runtime/bare/crossing.h"
#include "runtime/exception_members.h"
#include "runtime/standalone.h"

PyObject* (*volatile hasten::runtime::showException)(PyObject*);

#define WRAP(Result, name, parameters, arguments)                                                            \
  extern "C" Result hasten_wrapped_##name parameters {                                                       \
    hasten::runtime::showException = hasten_object_str;                                                      \
    return hasten_##name arguments;                                                                          \
  }

WRAP(PyObject*, new_exception, (PyObject * cls, PyObject* items), (cls, items))
WRAP(PyObject*, new_bare_exception, (PyObject * cls, PyObject* items), (cls, items))
WRAP(int32_t, initialize_exception, (PyObject * object, PyObject* items), (object, items))
WRAP(int32_t, set_exception_arguments, (PyObject * object, PyObject* items), (object, items))
WRAP(int32_t, raise_key_error, (PyObject * key), (key))
WRAP(int32_t, raise_unpacked_key_error, (PyObject * key), (key))
