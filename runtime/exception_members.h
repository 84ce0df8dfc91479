// The classes and attributes of a standalone program's exceptions. Where one of these takes an `object`, that
// may be of any kind.
#pragma once

#include "runtime/runtime.h"

extern "C" {

/// `prefix` is what a traceback puts before the name. `secondBase` may be None. `number` is the compiler's.
/// The flags say that only generated code can show an instance.
PyObject* hasten_new_exception_class(PyObject* name, PyObject* prefix, PyObject* base, PyObject* secondBase,
                                     int64_t number, bool hasOwnStr, bool hasOwnRepr);
/// 0 unless its class is one of the program's.
int64_t hasten_exception_class_number(PyObject* object);
/// None unless it is an exception.
PyObject* hasten_class_of_exception(PyObject* object);
bool hasten_is_exception_of(PyObject* object, PyObject* cls);

int64_t hasten_exception_argument_count(PyObject* object);
PyObject* hasten_exception_argument(PyObject* exception, int64_t index);
int32_t hasten_set_exception_arguments(PyObject* object, PyObject* arguments);
/// What its builtin base makes of it.
PyObject* hasten_builtin_exception_text(PyObject* object, bool isRepr);
/// What its own `__str__` has given, for when the runtime has to show it.
void hasten_set_exception_text(PyObject* exception, PyObject* text);

/// A class's `__name__`, a SystemExit's `code` or a StopIteration's `value`.
PyObject* hasten_builtin_attribute(PyObject* object, PyObject* name);

// ---- A name is a constant, so its address tells it from the others.
bool hasten_has_exception_field(PyObject* object, PyObject* name);
HastenList* hasten_exception_field(PyObject* exception, PyObject* name);
int32_t hasten_set_exception_field(PyObject* object, PyObject* name, HastenList* holder);
int32_t hasten_raise_no_member(PyObject* object, PyObject* name);
}
